// A set of an array's bytes, such as those that something has set. It is a tree of pages, and a copy shares the pages
// that it does not change, so copying a set and changing a little of it costs little. An empty or full part takes no
// memory.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens {

struct ByteRun {
    u64 first = 0, end = 0;
    bool operator==(const ByteRun&) const = default;
};

/// Is told of a piece of memory that several objects may share. It returns false if it has met that piece before, and
/// is then not told of the pieces that this one holds.
using MemoryVisitor = std::function<bool(const void* piece, u64 bytes)>;

/// Ranges are given by their first byte and their length, and lie inside the array. Lists of runs rise.
class ByteSet {
public:
    static constexpr u64 page_bytes = 4096;
    /// A bit for each byte of a page. The bits past the array's end are 0.
    using Page = std::array<u64, page_bytes / 64>;

    ByteSet() = default;
    ByteSet(u64 bytes, bool full) : size_(bytes), root_{full ? bytes : 0} {}

    u64 size() const { return size_; }
    u64 count() const { return root_.count; }
    bool full() const { return count() == size_; }

    bool has_all(u64 first, u64 bytes) const {
        return full() || (count() != 0 && find(first, false, first + bytes) == first + bytes);
    }
    /// has_all() for several ranges at once. `bytes` is a power of two up to 64, and each range is aligned to it.
    bool has_each(std::span<const i64> firsts, u64 bytes) const;
    bool has_any(u64 first, u64 bytes) const {
        return count() != 0 && find(first, true, first + bytes) != first + bytes;
    }
    u64 count_in(u64 first, u64 bytes) const;
    /// How many of the `count` elements from the element `first` on have a member among their bytes.
    u64 count_elements(u64 first, u64 count, u64 element_bytes) const;

    void add(u64 first, u64 bytes) {
        if (!full()) assign(first, bytes, true);
    }
    void add(std::span<const ByteRun> runs);
    void assign(u64 first, u64 bytes, bool member);

    Page page(u64 number) const;
    void set_page(u64 number, const Page& bits);

    /// Makes the range at `first` like `other`'s at `other_first`. `other` may be this set.
    void copy(u64 first, const ByteSet& other, u64 other_first, u64 bytes);

    /// The lowest byte from `first` on that is a member, or that is not; `end` if there is none before that.
    u64 find(u64 first, bool member, u64 end) const;
    u64 find(u64 first, bool member) const { return find(first, member, size_); }

    /// Calls `each(first, bytes)` for every run of members, in order.
    template <class Each>
    void for_each_run(const Each& each) const {
        for (u64 first = find(0, true); first < size_;) {
            const u64 end = find(first, false);
            each(first, end - first);
            first = find(end, true);
        }
    }

    std::vector<ByteRun> runs() const { return without(ByteSet(size_, false)); }

    // These take no time for the pages that the two sets share.
    bool operator==(const ByteSet& other) const;
    /// The members that `other`, which has the same size, lacks.
    std::vector<ByteRun> without(const ByteSet& other) const;

    void visit_memory(const MemoryVisitor& visitor) const;

private:
    struct Part {
        u64 count = 0;
        std::shared_ptr<void> below;  ///< a Page or further parts; null if the part has none or all of its bytes
    };
    struct Tree;

    u64 size_ = 0;
    Part root_;
    u64 grain_ = 0;  ///< divides every offset inside the array at which a run starts or ends
};

}  // namespace gridlens
