// Values to bytes and back, by one description: `fields(archive, value)` lists a struct's members in their stored
// order. Numbers are LEB128; a text or a list has its length first; what is shared is stored once. A
// new version of an array's bytes, or of a set of them, is stored as its changes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "gpu/capture/format/packing.h"
#include "gpu/record/byte_set.h"
#include "gpu/record/store.h"

namespace gridlens::capture {

class Archive {
public:
    /// For writing. It changes nothing that it is given.
    Archive() = default;
    /// For writing a piece at a time. Call flush() at the end.
    explicit Archive(PieceSink sink) : sink_(std::move(sink)) {}
    /// For reading; any call may then throw Damaged, or std::bad_alloc for more than the computer can hold.
    Archive(std::string_view bytes, u32 version) : reads_(true), version_(version), rest_(bytes), left_(bytes.size()) {}
    /// For reading from a source that is said to have `size` bytes.
    Archive(PieceSource source, u64 size, u32 version)
        : reads_(true), version_(version), source_(std::move(source)), left_(size) {}

    bool reads() const { return reads_; }
    /// Whether the bytes have what that format added.
    bool has_format(u32 version) const { return version_ >= version; }
    bool at_end();
    /// What has been written, where there is no sink.
    const std::string& bytes() const { return written_; }
    void flush();

    template <class... Values>
    void operator()(Values&... values) {
        (pass(values), ...);
    }

private:
    /// The next bytes: at least one, and at most `most`.
    std::string_view take(u64 most);
    void number(u64& value);
    /// No list has more entries than there are bytes left, so a damaged length costs no memory.
    std::size_t length(std::size_t size);
    /// A byte or two may stand for much memory, so reading looks now and then at what is left.
    void claim(u64 bytes);
    void raw(std::span<std::byte> bytes);

    /// Whether the object is new, and so follows. Otherwise it is null or known, and `pointer` is set to it.
    template <class T>
    bool is_first(std::shared_ptr<const T>& pointer, std::vector<std::shared_ptr<const T>>& known);

    /// The object of which the new one is a later version; null if there is none.
    template <class T>
    std::shared_ptr<const T> pass_earlier(const std::vector<std::shared_ptr<const T>>& known);
    void pass_runs(std::vector<ByteRun>& runs, u64 size);
    void write_run(const Store& store, ByteRun run);
    void pass_whole(std::shared_ptr<const Store>& store);
    void pass_changes(std::shared_ptr<const Store>& store, const std::shared_ptr<const Store>& earlier);
    template <class List>
    void pass_bytes(List& list);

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
        claim(saturating_mul(count, sizeof(T)));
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
    PieceSource source_;
    PieceSink sink_;
    std::string_view rest_;  ///< of the source's latest piece
    u64 left_ = 0, claimed_ = 0, largest_store_ = 0;
    std::string written_;
    std::map<const void*, u64> numbers_;
    std::vector<std::shared_ptr<const Store>> stores_;
    std::vector<std::shared_ptr<const ByteSet>> sets_;

    /// Versions of one array have the same origin_of(), and its sets come after its store. So the origin of the latest
    /// store and the number of sets since tell which earlier object a new one is like.
    std::pair<const Store*, u32> role_;
    std::map<std::pair<const Store*, u32>, u64> latest_;  ///< by role: the number of the latest that was written
};

}  // namespace gridlens::capture
