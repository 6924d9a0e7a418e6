// Finds write-races in global memory by reasoning about barriers, whatever order the threads ran in.
//
// Each write has a stamp: its block, its barrier epoch, its __syncwarp() clock and its thread. Within a block, a write
// that is ordered after another has the greater stamp. So while there is no race, the greatest stamp on some bytes is
// ordered after all the others, and a new write need only be compared with that one. Atomics are unordered among
// themselves, so for them the greatest stamp is kept twice: favouring low ranks, and favouring high ones.
#pragma once

#include "gpu/device/kernels/common.h"

namespace gridlens::device {

// A clock stops at its last value, and writes made then count as ordered: that may miss a race, but invents none.
inline constexpr u32 epoch_bits = 14, clock_bits = 9;
inline constexpr u32 last_epoch = (1U << epoch_bits) - 1, last_clock = (1U << clock_bits) - 1;

struct Write {
    u32 rank, epoch, clock, slot;
};

/// Packs writes into stamps. A block's rank and a rank within it take 29 bits between them. No stamp is 0.
struct Stamps {
    u32 size = block_size();
    u32 thread_bits = 32 - __clz(static_cast<int>(size - 1));
    u32 flip;  ///< all ones to favour low ranks

    __device__ explicit Stamps(bool favour_low) : flip(favour_low ? ~0U : 0) {}

    __device__ static u32 low(u64 bits, u32 count) { return static_cast<u32>(bits) & ((1U << count) - 1); }

    __device__ u64 pack(Write write) const {
        u64 stamp = low((write.rank / size) ^ flip, 29 - thread_bits);
        stamp = (stamp << epoch_bits | write.epoch) << clock_bits | write.clock;
        stamp = stamp << thread_bits | low((write.rank % size) ^ flip, thread_bits);
        return stamp << slot_bits | low(~write.slot, slot_bits);
    }

    __device__ Write unpack(u64 stamp) const {
        const u64 time = stamp >> (slot_bits + thread_bits);
        const u32 block = low((time >> (clock_bits + epoch_bits)) ^ flip, 29 - thread_bits);
        return {block * size + low((stamp >> slot_bits) ^ flip, thread_bits), low(time >> clock_bits, epoch_bits),
                low(time, clock_bits), low(~stamp, slot_bits)};
    }
};

__device__ inline bool in_own_block(u32 rank) { return rank - block_start() < block_size(); }

/// Whether `other` is ordered with what `thread` does now.
__device__ inline bool is_ordered(const Thread& thread, Write other) {
    if (other.rank == own_rank()) return true;
    if (!in_own_block(other.rank)) return false;
    if (other.epoch != thread.epoch || thread.epoch == last_epoch) return true;
    const u32 mine = rank_in_block(), theirs = other.rank - block_start();
    if (mine / warp_size != theirs / warp_size) return false;
    return other.clock < thread.seen[theirs % warp_size] || thread.clock == last_clock;
}

__device__ inline void note_racer(Tally& tally, u32 index, Write write, Operation operation) {
    const u64 racer = u64{index} << rank_bits | write.rank;
    if (racer > tally.racers[1]) return;
    const u64 lowest = lower_to(tally.racers[0], racer);
    if (lowest != racer) lower_to(tally.racers[1], lowest > racer ? lowest : racer);
    // The rank is cut short to fit. Past that, the site is still that of a racer on the lowest index.
    constexpr u32 short_bits = 64 - rank_bits - site_bits;
    const u64 order = u64{index} << short_bits | min(write.rank, (1U << short_bits) - 1);
    lower_to(tally.race_site, order << site_bits | site_of(write.slot, operation));
}

/// One write to one granule.
struct RaceCheck {
    const Thread& thread;
    Tally& tally;
    ElementCell& cell;
    u32 index;
    Write mine;
    Operation operation;

    __device__ void compare(const Stamps& stamps, u64 stamp, Operation theirs) const {
        if (stamp == 0) return;
        const Write other = stamps.unpack(stamp);
        if (is_ordered(thread, other)) return;
        set_bits(cell.flags, ElementCell::raced | (theirs != operation ? other_values_flag : 0));
        note_racer(tally, index, mine, operation);
        note_racer(tally, index, other, theirs);
    }

    /// Compares each value with the one before it, which has only its writer's rank and four bits of epoch beside it.
    __device__ void compare_value(Shadow& shadow, u32 value) const {
        const u32 flags = cell.flags;
        if ((flags & other_values_flag) != 0) return;
        // Inverted, so that only the last rank of the largest launch could pass for no write.
        const u32 tag = ~(mine.rank << 4 | (mine.epoch & 15));
        u64 before = shadow.value;
        const bool known = (flags & ElementCell::raced) != 0 && before != 0 && static_cast<u32>(before) == value;
        if (known && !in_own_block(~static_cast<u32>(before >> 32) >> 4)) return;
        before = atomicExch(atomic(shadow.value), u64{tag} << 32 | value);
        const u32 theirs = ~static_cast<u32>(before >> 32), rank = theirs >> 4;
        if (before == 0 || static_cast<u32>(before) == value || rank == mine.rank) return;
        if (!in_own_block(rank) || (theirs & 15) == (mine.epoch & 15)) set_bits(cell.flags, other_values_flag);
    }

    __device__ void plain(Shadow& shadow, u32 value, bool mixed) const {
        const Stamps low(true);
        compare(low, raise_to(shadow.plain, low.pack(mine)), Operation::Write);
        compare_value(shadow, value);
        if (!mixed) return;
        // Each side writes its own word and then reads the other's, so at least one of the two sees both.
        __threadfence();
        compare(low, fresh(shadow.lowest_atomic), Operation::Atomic);
        compare(Stamps(false), fresh(shadow.highest_atomic), Operation::Atomic);
    }

    __device__ void atomically(Shadow& shadow) const {
        const Stamps low(true), high(false);
        const u64 lowest = raise_to(shadow.lowest_atomic, low.pack(mine));
        const u64 highest = shadow.highest_atomic;
        // Once the two words name different blocks, any plain write races with one of them.
        const bool two_blocks =
            lowest != 0 && highest != 0 && low.unpack(lowest).rank / low.size < high.unpack(highest).rank / low.size;
        if (!two_blocks) raise_to(shadow.highest_atomic, high.pack(mine));
        __threadfence();
        compare(low, fresh(shadow.plain), Operation::Write);
    }
};

/// Checks a write of `bytes` at `offset`, which is in bounds. A plain write's value is in `thread.value`.
__device__ __noinline__ inline void check_races(const Thread& thread, u32 number, u64 offset, u32 bytes, u32 slot,
                                                Operation operation) {
    const LaunchPlan& plan = thread.plan[0];
    const Array& array = plan.arrays[number];
    if (operation == Operation::Atomic && !array.mixed) return;
    const u32 granule = 1U << array.granule_shift;
    for (u32 at = 0; at < bytes; at += granule) {
        const auto index = static_cast<u32>((offset + at) / array.element_bytes);
        const RaceCheck check{thread,
                              plan.tallies[number],
                              cell_at(plan, array.pages, index),
                              index,
                              Write{own_rank(), thread.epoch, thread.clock, slot},
                              operation};
        Shadow& shadow = array.shadows[(offset + at) >> array.granule_shift];
        if (operation == Operation::Atomic) {
            check.atomically(shadow);
        } else {
            const u64 value = thread.value[at / 8] >> (at % 8 * 8);
            check.plain(shadow, static_cast<u32>(value & ((u64{1} << granule * 8) - 1)), array.mixed);
        }
    }
}

__device__ inline void restart_warp_clock(Thread& thread) {
    thread.clock = 0;
    for (u16& time : thread.seen) time = 0;
}

__device__ inline u32 greatest_among(u32 lanes, u32 value) {
    u32 greatest = 0;
    for (u32 left = lanes; left != 0; left &= left - 1) {
        greatest = max(greatest, __shfl_sync(lanes, value, __ffs(static_cast<int>(left)) - 1));
    }
    return greatest;
}

/// `lanes` have met at a __syncwarp(): each learns all that any of them knew.
__device__ inline void merge_warp_clocks(Thread& thread, u32 lanes, u32 live_lanes) {
    thread.clock = min(greatest_among(lanes, thread.clock) + 1, last_clock);
#pragma unroll 1
    for (u32 lane = 0; lane < warp_size; ++lane) {
        if ((lanes >> lane & 1) != 0) {
            thread.seen[lane] = static_cast<u16>(thread.clock);
        } else if ((live_lanes >> lane & 1) != 0) {
            thread.seen[lane] = static_cast<u16>(greatest_among(lanes, thread.seen[lane]));
        }
    }
}

}  // namespace gridlens::device
