// Records an access in its element's cell. The first thread at an element stores the cell in its final form, so an
// array whose elements have one thread each needs no pass afterwards. Later threads amend it with atomics.
#pragma once

#include "gpu/device/kernels/races.h"

namespace gridlens::device {

__device__ inline void count_touches(const LaunchPlan& plan, const Array& array, Touch kind, u32 count) {
    if (count != 0) atomicAdd(count_row(plan) + array.touches + static_cast<u32>(kind), count);
}

/// `writer` and `reader` are what the cell has held at some time, and are not both 0.
__device__ __noinline__ inline void touch_again(const LaunchPlan& plan, u32 me, u32 number, ElementCell& cell,
                                                u32 writer, u32 reader, bool writes) {
    u32& lowest = writes ? cell.writer : cell.reader;
    u32 before = writes ? writer : reader;
    if (before == 0) before = atomicCAS(&lowest, 0, me);
    if (before == me) return;
    if (before == 0) {
        const Touch kind = writes ? Touch::WriteAfterRead : Touch::ReadAfterWrite;
        if ((writer | reader) == me)
            return count_touches(plan, plan.arrays[number], kind, count_alike(2 * number + writes));
    } else {
        if (before > me) before = atomicMin(&lowest, me);
        const u32 flags = (writes ? ElementCell::several_writers : ElementCell::several_readers) |
                          (in_own_block(before - 1) ? 0 : ElementCell::several_blocks);
        if ((cell.flags & flags) == flags) return;
        atomicOr(&cell.flags, flags);
    }
    set_bits(plan.tallies[number].contested, 1);
}

/// Lanes agree on this key if their bits, below 2^31, are in one word and lie there as the lanes do in the warp.
__device__ inline u32 neighbours_key(u32 bit) { return (bit & ~31U) + bit + 32 - own_lane(); }

/// For the lowest of `peers`, which agree on that key: the bits of them all, in their word. For the others: 0.
__device__ inline u32 bits_of_neighbours(u32 peers, u32 bit) {
    return (peers & ((1U << own_lane()) - 1)) == 0 ? peers >> own_lane() << bit % 32 : 0;
}

/// Sets the element's bit, and says whether it was clear. Lanes on neighbouring elements share one atomic.
/// All of `lanes` call it, with one `kind`.
__device__ inline bool claim(const LaunchPlan& plan, u32 lanes, u32 number, const Array& array, u32 index, Touch kind) {
    const u32 peers = __match_any_sync(lanes, u64{number} << 32 | neighbours_key(index));
    const int leader = __ffs(static_cast<int>(peers)) - 1;
    u32 before = 0;
    if (const u32 bits = bits_of_neighbours(peers, index)) {
        before = atomicOr(&array.claims[index / 32], bits);
        count_touches(plan, array, kind, __popc(bits & ~before));
    }
    return (__shfl_sync(lanes, before, leader) >> index % 32 & 1) == 0;
}

__device__ __forceinline__ void touch(const LaunchPlan& plan, u32 rank, u32 number, const Array& array, u32 index,
                                      bool writes) {
    ElementCell& cell = cell_at(plan, array.pages, index);
    const u32 me = rank + 1;
    if ((array.claims[index / 32] >> index % 32 & 1) == 0) {
        const u32 lanes = __activemask();
        const bool first = claim(plan, lanes, number, array, index, writes ? Touch::FirstWrite : Touch::FirstRead);
        if (first) store_cell(cell, {writes ? me : 0, writes ? 0 : me, 0, sm_id()});
        __syncwarp(lanes);
        if (first) return;
    }
    set_bits(plan.tallies[number].revisited, 1);
    // Rubbish would pass for the first thread's store, so the host runs the job again with the cells cleared.
    if (array.uncleared) return;
    // The first thread's store is at most a few instructions behind its claim, and arrives in one piece.
    const u64& writer_and_reader = reinterpret_cast<const u64&>(cell);
    u64 seen = writer_and_reader;
    while (seen == 0) seen = fresh(writer_and_reader);
    const auto writer = static_cast<u32>(seen), reader = static_cast<u32>(seen >> 32);
    if ((writes ? writer : reader) != me) touch_again(plan, me, number, cell, writer, reader, writes);
}

}  // namespace gridlens::device
