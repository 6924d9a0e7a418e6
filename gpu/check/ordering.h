// Which accesses are ordered: by a block's barriers, by __syncwarp(), and by fences with atomics. Sharing a warp orders
// nothing.
#pragma once

#include "gpu/check/handoffs.h"

namespace gridlens::check {

/// A clock that advances at each synchronisation; an access is stamped with its reading.
class Ordering {
public:
    /// The block's threads have these launch ranks. `handoffs` is the launch's.
    void reset(u32 first_thread, u32 threads, Handoffs& handoffs);

    void sync_block();
    void sync_lanes(u32 warp, u32 lanes);
    void fence(u32 warp, u32 lanes);
    /// An access that is not plain. A store hands on what came before a fence, and a load takes that over.
    void signal(const WarpPlace& warp, const WarpAccess& access);

    u32 now() const { return now_; }
    bool before_barrier(u32 stamp) const { return stamp < barrier_; }
    bool in_block(u32 thread) const { return thread - first_thread_ < threads_; }
    u32 warp_of(u32 thread) const { return (thread - first_thread_) / warp_size; }

    /// Whether what `earlier` did at `stamp` comes before what `later`, a thread of this block, does now.
    bool ordered(u32 earlier, u32 stamp, u32 later, bool atomic = false) const {
        if (earlier == later) return true;
        if (in_block(earlier)) {
            if (stamp < barrier_) return true;
            if (!known_.empty() && warp_of(earlier) == warp_of(later) &&
                stamp < known_[later - first_thread_][(earlier - first_thread_) % warp_size])
                return true;
        }
        if (heard_.empty()) return false;
        return handoffs_->covers(earlier, stamp, atomic, std::max(heard_[later - first_thread_], heard_by_all_));
    }

private:
    void release(u32 thread);

    u32 first_thread_ = 0, threads_ = 0;
    u32 now_ = 0, barrier_ = 0;
    /// For each thread, the time up to which it has heard from each lane of its warp, directly or through others.
    std::vector<std::array<u32, warp_size>> known_;

    // The vectors are by thread, and empty until the block first needs them.
    Handoffs* handoffs_ = nullptr;
    std::vector<u32> fences_;  ///< the time of its latest
    std::vector<u64> heard_;   ///< the latest turn of the handoffs that it has taken over
    u64 heard_by_any_ = 0, heard_by_all_ = 0;
};

}  // namespace gridlens::check
