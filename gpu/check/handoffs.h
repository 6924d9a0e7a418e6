// Order made of a fence and an atomic, as in a lock or a counter of finished blocks. A thread releases what it did
// before its fence, and a thread that later reads the atomic's address, and acts on what it reads, comes after that.
//
// Releases get rising numbers, and a reader takes over all up to the latest at its address, wherever they were made.
// This rule can only order too much: it misses data under two different locks, and raises no false alarm.
#pragma once

#include <unordered_map>

#include "gpu/record/events.h"

namespace gridlens::check {

/// A release covers the accesses whose stamps are below these.
struct Released {
    u32 to_block = 0, to_device = 0;  ///< plain accesses, for readers in the same block and in any block
    u32 atomics = 0;
};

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

}  // namespace gridlens::check
