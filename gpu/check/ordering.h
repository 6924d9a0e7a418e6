// Which accesses are ordered: by a block's barriers and the grid's, by __syncwarp(), and by fences with atomics.
// Sharing a warp orders nothing.
#pragma once

#include <unordered_map>

#include "gpu/ptx/sync_analysis.h"
#include "gpu/record/events.h"

namespace gridlens::check {

/// A release covers the accesses whose stamps are below these.
struct Released {
    u32 to_block = 0, to_device = 0;  ///< plain accesses, for readers in the same block and in any block
    u32 atomics = 0;
};

/// Order made of a fence and an atomic, as in a lock or a counter of finished blocks. A thread releases what it did
/// before its fence, and a thread that later reads the atomic's address, and acts on what it reads, comes after that.
///
/// Releases get rising numbers, and a reader takes over all up to the latest at its address, wherever they were made.
/// This rule can only order too much: it misses data under two different locks, and raises no false alarm.
class Handoffs {
public:
    explicit Handoffs(u32 block_threads) : block_threads_(block_threads) {}

    void release_thread(u32 thread, Released released) { add(threads_[thread], released); }
    /// A release by all the threads of the block that begins with `first_thread`.
    void release_block(u32 first_thread, Released released) { add(blocks_[first_thread], released); }

    /// Publishes all the releases so far at an address.
    void publish_at(u32 array, i64 offset) { places_[key_of(array, offset)] = last_release_; }
    /// The number of the latest release that is published at an address; 0 if there is none.
    u64 release_at(u32 array, i64 offset) const;
    bool empty() const { return places_.empty(); }

    /// The number of the first release whose `bound` covers what `thread` did at `stamp`; `never` if there is none.
    u64 first_release(u32 thread, u32 stamp, u32 Released::* bound) const;
    static constexpr u64 never = ~u64{0};

private:
    struct Release : Released {
        u64 number = 0;
    };
    using Releases = std::unordered_map<u32, std::vector<Release>>;

    static u64 key_of(u32 array, i64 offset) { return u64{array} << window_bits | static_cast<u64>(offset); }
    void add(std::vector<Release>& releases, Released released);

    u32 block_threads_;
    u64 last_release_ = 0;
    Releases threads_, blocks_;
    std::unordered_map<u64, u64> places_;
};

/// A clock that advances at each synchronisation; an access is stamped with its reading.
class BlockOrdering {
public:
    /// The block's threads have these launch ranks. `handoffs` is the launch's.
    void reset(u32 first_thread, u32 threads, Handoffs& handoffs);

    void sync_block() {
        barrier_ = ++now_;
        observed_by_all_ = observed_by_any_;
    }
    /// `time` is later than every block's clock, so that the stamps of all blocks can be compared with it.
    void sync_grid(u32 time) { now_ = barrier_ = grid_barrier_ = time; }
    void sync_lanes(u32 warp, u32 lanes);
    /// A fence for the whole device, and one for the block alone.
    void fence(u32 warp, u32 lanes);
    void fence_block(u32 warp, u32 lanes);
    /// Records an access that is not plain. A store hands on what came before a fence, and a load takes that over if
    /// the thread acts on its result. Without an analysis, every thread is taken to act.
    void signal(const WarpPlace& warp, const WarpAccess& access, const ptx::SyncAnalysis* analysis);

    u32 first_thread() const { return first_thread_; }
    u32 threads() const { return threads_; }
    u32 now() const { return now_; }
    bool before_barrier(u32 stamp) const { return stamp < barrier_; }
    bool in_block(u32 thread) const { return thread - first_thread_ < threads_; }
    u32 warp_of(u32 thread) const { return (thread - first_thread_) / warp_size; }
    /// 0 for the same thread, 1 for its warp, 2 for its block and 3 for another block. `later` is in this block.
    u32 distance(u32 earlier, u32 later) const {
        const u32 rank = earlier - first_thread_, apart = rank ^ (later - first_thread_);
        return (u32{apart != 0} + u32{apart >= warp_size}) | (0U - u32{rank >= threads_}) % 4;
    }
    bool has_fences() const { return !fences_.empty(); }
    /// Whether signal() may have anything to do.
    bool may_hand_on() const { return has_fences() || !handoffs_->empty(); }
    /// The ordering at an earlier time since the latest barrier, without __syncwarp() and fences.
    BlockOrdering barriers_at(u32 stamp) const {
        BlockOrdering earlier;
        earlier.reset(first_thread_, threads_, *handoffs_);
        earlier.now_ = stamp;
        earlier.barrier_ = barrier_;
        return earlier;
    }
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
        if (!in_block(earlier)) return stamp < grid_barrier_;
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

    ObservedReleases observed_releases(u32 thread) const;
    void acquire(u32 rank, u64 ObservedReleases::* scope);
    void release(u32 thread);
    void release_before_barrier();

    u32 first_thread_ = 0, threads_ = 0;
    u32 now_ = 0, barrier_ = 0, grid_barrier_ = 0;
    /// For each thread, the time up to which it is synchronised with each lane of its warp, directly or through others.
    std::vector<std::array<u32, warp_size>> known_;

    // The vectors are by thread, and empty until the block first needs them.
    Handoffs* handoffs_ = nullptr;
    std::vector<Released> fences_;  ///< what each thread's next atomic releases
    std::vector<ObservedReleases> observed_;
    ObservedReleases observed_by_any_, observed_by_all_;
    u32 fenced_barrier_ = 0;    ///< the latest barrier that a fence for the device has followed
    u32 released_barrier_ = 0;  ///< the latest for which release_before_barrier() has run
    /// Threads, and the stamps that they released to the block alone.
    std::vector<std::pair<u32, u32>> block_releases_;
};

}  // namespace gridlens::check
