// Values to bytes and back, by one description: `fields(archive, value)` lists a struct's members in their stored
// order. Numbers are LEB128; a text or a list has its length first; what is shared is stored once.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "gpu/record/byte_set.h"
#include "gpu/record/store.h"

namespace gridlens::capture {

/// The bytes are not what was written.
struct Damaged {};

inline void insist(bool holds) {
    if (!holds) throw Damaged();
}

class Archive {
public:
    /// For writing. It changes nothing that it is given.
    Archive() = default;
    /// For reading; any call may then throw Damaged, or std::bad_alloc for more than the computer can hold.
    Archive(std::string_view bytes, u32 version) : reads_(true), version_(version), rest_(bytes) {}

    bool reads() const { return reads_; }
    /// Whether the bytes have what that format added.
    bool has_format(u32 version) const { return version_ >= version; }
    bool at_end() const { return rest_.empty(); }
    const std::string& bytes() const { return written_; }

    template <class... Values>
    void operator()(Values&... values) {
        (pass(values), ...);
    }

private:
    void number(u64& value);
    /// No list has more entries than there are bytes left, so a damaged length costs no memory.
    std::size_t length(std::size_t size);
    /// A byte or two may stand for much memory, so reading looks now and then at what is left.
    void claim(u64 bytes);
    void raw(std::span<std::byte> bytes);

    /// Whether the object is new, and so follows. Otherwise it is null or known, and `pointer` is set to it.
    template <class T>
    bool is_first(std::shared_ptr<const T>& pointer, std::vector<std::shared_ptr<const T>>& known);

    void pass(std::string& text);
    void pass(std::vector<std::byte>& bytes);
    void pass(std::shared_ptr<const Store>& store);
    void pass(std::shared_ptr<const ByteSet>& set);

    template <class T>
    void pass(T& value) {
        if constexpr (std::is_class_v<T>) {
            fields(*this, value);
        } else {
            auto bits = static_cast<u64>(value);
            number(bits);
            if (reads_) value = static_cast<T>(bits);
            insist(static_cast<u64>(value) == bits);
        }
    }

    template <class T>
    void pass(std::optional<T>& value) {
        if (length(value ? 1 : 0) == 0) return;
        pass(reads_ ? value.emplace() : *value);
    }

    template <class T>
    void pass(std::vector<T>& list) {
        const std::size_t count = length(list.size());
        claim(u64{count} * sizeof(T));
        for (std::size_t at = 0; at < count; ++at) pass(reads_ ? list.emplace_back() : list[at]);
    }

    template <class Key, class T>
    void pass(std::map<Key, T>& map) {
        auto next = map.begin();
        for (std::size_t left = length(map.size()); left != 0; --left) {
            Key key = reads_ ? Key() : next->first;
            claim(sizeof(*next) + 4 * sizeof(void*));
            pass(key);
            pass(reads_ ? map[key] : next++->second);
        }
    }

    bool reads_ = false;
    u32 version_ = ~0U;
    std::string_view rest_;
    u64 claimed_ = 0, largest_store_ = 0;
    std::string written_;
    std::map<const void*, u64> numbers_;
    std::vector<std::shared_ptr<const Store>> stores_;
    std::vector<std::shared_ptr<const ByteSet>> sets_;
};

}  // namespace gridlens::capture
