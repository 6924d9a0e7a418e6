// A set of an array's bytes, such as those that something has set. An empty or full set takes no memory.
#pragma once

#include <span>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens {

/// Ranges are given by their first byte and their length, and lie inside the array.
class ByteSet {
public:
    ByteSet() = default;
    ByteSet(u64 bytes, bool full) : size_(bytes), count_(full ? bytes : 0) {}

    u64 size() const { return size_; }
    u64 count() const { return count_; }
    bool full() const { return count_ == size_; }

    bool has_all(u64 first, u64 bytes) const { return full() || (count_ != 0 && count_in(first, bytes) == bytes); }
    /// has_all() for several ranges at once. `bytes` is a power of two up to 64, and each range is aligned to it.
    bool has_each(std::span<const i64> firsts, u64 bytes) const;
    bool has_any(u64 first, u64 bytes) const { return count_in(first, bytes) != 0; }
    u64 count_in(u64 first, u64 bytes) const;

    void add(u64 first, u64 bytes) {
        if (!full()) assign(first, bytes, true);
    }
    void assign(u64 first, u64 bytes, bool member);

    /// Makes the range at `first` like `other`'s at `other_first`. `other` may be this set.
    void copy(u64 first, const ByteSet& other, u64 other_first, u64 bytes);

    /// The lowest byte from `first` on that is a member, or that is not; size() if there is none.
    u64 find(u64 first, bool member) const;

    /// Calls `each(first, bytes)` for every run of members, in order.
    template <class Each>
    void for_each_run(const Each& each) const {
        for (u64 first = find(0, true); first < size_;) {
            const u64 end = find(first, false);
            each(first, end - first);
            first = find(end, true);
        }
    }

private:
    u64 size_ = 0, count_ = 0;
    std::vector<u64> words_;  ///< a bit for each byte; not kept up while the set has none or all
};

}  // namespace gridlens
