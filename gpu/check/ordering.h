// Which writes of a block are ordered by its barriers and by __syncwarp(). Sharing a warp orders nothing.
#pragma once

#include "gpu/record/events.h"

namespace gridlens::check {

/// A clock that advances at each synchronisation; a write is stamped with its reading.
class Ordering {
public:
    /// The block's threads have these launch ranks.
    void reset(u32 first_thread, u32 threads);

    void sync_block() { barrier_ = ++now_; }
    void sync_lanes(u32 warp, u32 lanes);

    u32 now() const { return now_; }
    bool in_block(u32 thread) const { return thread - first_thread_ < threads_; }
    u32 warp_of(u32 thread) const { return (thread - first_thread_) / warp_size; }

    /// Whether what `earlier` did at `stamp` comes before what `later`, a thread of this block, does now.
    bool ordered(u32 earlier, u32 stamp, u32 later) const {
        if (earlier == later) return true;
        if (!in_block(earlier)) return false;
        if (stamp < barrier_) return true;
        if (known_.empty() || warp_of(earlier) != warp_of(later)) return false;
        return stamp < known_[later - first_thread_][(earlier - first_thread_) % warp_size];
    }

private:
    u32 first_thread_ = 0, threads_ = 0;
    u32 now_ = 0, barrier_ = 0;
    /// For each thread, the time up to which it has heard from each lane of its warp, directly or through others.
    std::vector<std::array<u32, warp_size>> known_;
};

}  // namespace gridlens::check
