// Keeps buffers that are slow to make, so that a slider drag reuses a few instead of making one for each size.
#pragma once

#include <algorithm>
#include <bit>
#include <list>
#include <memory>

#include "gpu/base/numbers.h"

namespace gridlens::device {

/// Sizes grow in steps of 1 and 1.5 times a power of two.
constexpr u64 stepped_size(u64 bytes) {
    const u64 power = std::bit_ceil(std::max<u64>(bytes, u64{64} << 10));
    return bytes > u64{64} << 10 && bytes <= power / 4 * 3 ? power / 4 * 3 : power;
}

/// A pool is used on one thread, which is also where its items are destroyed. Leases may be dropped on any.
template <class Item>
class Pool {
public:
    struct Loan {
        const Item* item;
        std::shared_ptr<const void> lease;  ///< the item is idle again when the last copy goes
    };

    /// An idle item of `bytes` to twice as many, or else `make(bytes)`. The one that was lent longest ago goes
    /// first, since the window may still have a frame in flight that reads a newer one.
    template <class Make>
    Loan take(u64 bytes, Make make) {
        auto found = std::ranges::find_if(entries_, [bytes](const PooledItem& entry) {
            return entry.lease.expired() && entry.bytes >= bytes && entry.bytes <= 2 * bytes;
        });
        if (found == entries_.end()) found = entries_.insert(found, PooledItem{make(bytes), bytes});
        entries_.splice(entries_.end(), entries_, found);
        Loan loan{&found->item, std::make_shared<char>()};
        found->lease = loan.lease;
        found->round = round_;
        return loan;
    }

    /// Call this after each run: it frees what has been idle for a few.
    void end_round() {
        for (PooledItem& entry : entries_) {
            if (!entry.lease.expired()) entry.round = round_;
        }
        ++round_;
        std::erase_if(entries_, [this](const PooledItem& entry) { return round_ - entry.round > rounds_kept; });
    }

    u64 idle_bytes() const {
        u64 bytes = 0;
        for (const PooledItem& entry : entries_) bytes += entry.lease.expired() ? entry.bytes : 0;
        return bytes;
    }

    void free_idle() {
        std::erase_if(entries_, [](const PooledItem& entry) { return entry.lease.expired(); });
    }

private:
    static constexpr u64 rounds_kept = 4;

    struct PooledItem {
        Item item;
        u64 bytes = 0;
        u64 round = 0;  ///< when it was last in use
        std::weak_ptr<const void> lease;
    };
    std::list<PooledItem> entries_;
    u64 round_ = 0;
};

}  // namespace gridlens::device
