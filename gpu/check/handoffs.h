// Order made of a fence and an atomic, as in a lock or a counter of finished blocks. A thread releases what it did
// before its fence, and a thread that later reads the atomic's address comes after that.
//
// Releases are numbered in turn, and a reader takes over all up to the latest at its address, wherever they were made.
// That can only order too much: it misses data under two different locks, and raises no false alarm.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "gpu/record/events.h"

namespace gridlens::check {

class Handoffs {
public:
    explicit Handoffs(u32 block_threads) : block_threads_(block_threads) {}

    /// Releases the thread's accesses with stamps below `plain`, and its atomics with stamps below `atomic`.
    void release_thread(u32 thread, u32 plain, u32 atomic) { add(threads_[thread], plain, atomic); }
    /// Likewise for all the threads of the block that begins with this one.
    void release_block(u32 first_thread, u32 before) { add(blocks_[first_thread], before, before); }

    /// Leaves the releases so far at an address, and finds the latest one there; 0 if there is none.
    void leave_at(u32 array, i64 offset) { places_[key_of(array, offset)] = turn_; }
    u64 turn_at(u32 array, i64 offset) const;
    bool empty() const { return places_.empty(); }

    /// Whether the releases up to `turn` include what `thread` did at `stamp`.
    bool covers(u32 thread, u32 stamp, bool atomic, u64 turn) const;

private:
    struct Release {
        u32 plain = 0, atomic = 0;
        u64 turn = 0;
    };
    using Releases = std::unordered_map<u32, std::vector<Release>>;

    static u64 key_of(u32 array, i64 offset) { return u64{array} << window_bits | static_cast<u64>(offset); }
    void add(std::vector<Release>& releases, u32 plain, u32 atomic);

    u32 block_threads_;
    u64 turn_ = 0;
    Releases threads_, blocks_;
    std::unordered_map<u64, u64> places_;
};

}  // namespace gridlens::check
