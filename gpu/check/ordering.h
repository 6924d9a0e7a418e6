// Which accesses are ordered: by a block's barriers, by __syncwarp(), and by fences with atomics. Sharing a warp orders
// nothing.
#pragma once

#include "gpu/check/handoffs.h"
#include "gpu/ptx/sync_analysis.h"

namespace gridlens::check {

/// A clock that advances at each synchronisation; an access is stamped with its reading.
class BlockOrdering {
public:
    /// The block's threads have these launch ranks. `handoffs` is the launch's.
    void reset(u32 first_thread, u32 threads, Handoffs& handoffs);

    void sync_block();
    void sync_lanes(u32 warp, u32 lanes);
    /// A fence for the whole device, and one for the block alone.
    void fence(u32 warp, u32 lanes);
    void fence_block(u32 warp, u32 lanes);
    /// Records an access that is not plain. A store hands on what came before a fence, and a load takes that over if
    /// the thread acts on its result. Without an analysis, every thread is taken to act.
    void signal(const WarpPlace& warp, const WarpAccess& access, const ptx::SyncAnalysis* analysis);

    u32 now() const { return now_; }
    bool before_barrier(u32 stamp) const { return stamp < barrier_; }
    bool in_block(u32 thread) const { return thread - first_thread_ < threads_; }
    u32 warp_of(u32 thread) const { return (thread - first_thread_) / warp_size; }
    bool has_fenced(u32 thread) const { return !fences_.empty() && fences_[thread - first_thread_].to_block != 0; }

    // In the functions below, the thread `earlier` did something at `stamp`, and `later` is a thread of this block.

    /// Whether what `earlier` did comes before what `later` does now.
    bool ordered(u32 earlier, u32 stamp, u32 later, bool atomic = false) const {
        return synced(earlier, stamp, later) ||
               (!observed_.empty() && release_of(earlier, stamp, atomic) <= observed_by(later));
    }
    /// Like ordered(), but by program order and barriers alone.
    bool synced(u32 earlier, u32 stamp, u32 later) const {
        if (earlier == later) return true;
        if (!in_block(earlier)) return false;
        return stamp < barrier_ || (!known_.empty() && warp_of(earlier) == warp_of(later) &&
                                    stamp < known_[later - first_thread_][(earlier - first_thread_) % warp_size]);
    }
    /// The number of the release that hands what `earlier` did to this block; Handoffs::never if there is none.
    u64 release_of(u32 earlier, u32 stamp, bool atomic) const;
    /// The number of the latest release that `later` has observed.
    u64 observed_by(u32 later) const { return observed_releases(later).latest; }
    /// The latest release that `later` has observed and then followed with a fence that is wide enough for what
    /// `earlier` wrote.
    u64 acquired_by(u32 later, u32 earlier) const {
        return in_block(earlier) ? observed_releases(later).in_block : observed_releases(later).in_device;
    }

private:
    /// Numbers of releases: the latest that a thread has observed, and the latest before a fence of each scope.
    struct ObservedReleases {
        u64 latest = 0, in_block = 0, in_device = 0;
        void add(const ObservedReleases& other);
    };
    /// Fences have followed a thread's accesses with stamps below these.
    struct Fenced {
        u32 to_block = 0, to_device = 0;
    };

    ObservedReleases observed_releases(u32 thread) const;
    void acquire(u32 rank, u64 ObservedReleases::* scope);
    void release(u32 thread);
    void release_before_barrier();

    u32 first_thread_ = 0, threads_ = 0;
    u32 now_ = 0, barrier_ = 0;
    /// For each thread, the time up to which it is synchronised with each lane of its warp, directly or through others.
    std::vector<std::array<u32, warp_size>> known_;

    // The vectors are by thread, and empty until the block first needs them.
    Handoffs* handoffs_ = nullptr;
    std::vector<Fenced> fences_;
    std::vector<ObservedReleases> observed_;
    ObservedReleases observed_by_any_, observed_by_all_;
    u32 fenced_barrier_ = 0;    ///< the latest barrier that a fence for the device has followed
    u32 released_barrier_ = 0;  ///< the latest for which release_before_barrier() has run
    /// Threads, and the stamps that they released to the block alone.
    std::vector<std::pair<u32, u32>> block_releases_;
};

}  // namespace gridlens::check
