// The guard in front of every memory access: it finds the array that a virtual address is aimed at, records the
// access, and gives the real address or blocks it.
#pragma once

#include "gpu/device/kernels/races.h"

extern __shared__ __align__(16) unsigned char gridlens_shared[];

namespace gridlens::device {

struct Request {
    u32 bytes, slot;
    Operation operation;
};

/// Local memory has no elements, so an index in it counts accesses of this size.
__device__ inline i64 element_size(const Array& array, Request request) {
    return array.space == MemorySpace::Local ? request.bytes : array.element_bytes;
}

/// Adds the thread to a table entry. With no room it is only counted: the host then runs the job again with more.
__device__ __noinline__ inline void note_stray(const Thread& thread, u64 key, u32 slot, Operation operation) {
    constexpr u32 most_probes = 128;
    const Plan& plan = thread.plan[0];
    Totals& totals = plan.totals[0];
    const u32 probes = totals.strays_dropped == 0 ? most_probes : 0;
    const auto home = static_cast<u32>(mix(key));
#pragma unroll 1
    for (u32 probe = 0; probe < probes; ++probe) {
        Stray& stray = plan.strays[(home + probe * (probe + 1) / 2) & (plan.stray_capacity - 1)];
        u64 holder = stray.key;
        if (holder == 0) holder = atomicCAS(atomic(stray.key), 0, key);
        if (holder != 0 && holder != key) continue;
        if (holder == 0) atomicAdd(&totals.strays, 1);
        raise_to(operation == Operation::Read ? stray.reader : stray.writer, ~thread.rank);
        // A thread's first access stays its example.
        if (~stray.example >> 32 != thread.rank) {
            raise_to(stray.example, ~(u64{thread.rank} << 32 | site_of(slot, operation)));
        }
        return;
    }
    if (totals.strays_dropped < 1U << 30) atomicAdd(&totals.strays_dropped, 1);
}

/// During a launch a cell holds inverted ranks, so that zero is nobody and a running maximum finds the lowest.
__device__ inline void touch(const Thread& thread, ElementCell& cell, bool writes) {
    const u32 before = raise_to(writes ? cell.writer : cell.reader, ~thread.rank);
    if (before == 0 || before == ~thread.rank) return;
    const u32 several = writes ? ElementCell::several_writers : ElementCell::several_readers;
    set_bits(cell.flags, several | (in_same_block(thread, ~before) ? 0 : ElementCell::several_blocks));
}

__device__ inline void note_reach(Thread& thread, u32 buffer, i64 index, Operation operation) {
    const u32 strength = operation == Operation::Read ? 1 : 2;
    if (thread.reached >= strength) return;
    constexpr i64 most = std::numeric_limits<i32>::max();
    thread.reached = strength;
    thread.buffer = buffer + 1;
    thread.element = static_cast<i32>(index > most ? most : index < -most - 1 ? -most - 1 : index);
}

__device__ inline void note_global(Thread& thread, u32 number, u64 offset, u32 index, Request request) {
    const Plan& plan = thread.plan[0];
    const Array& array = plan.arrays[number];
    const bool writes = request.operation != Operation::Read;
    thread.flags |= writes ? ThreadCell::wrote : ThreadCell::read;
    // A wide access through a cast pointer covers several elements.
#pragma unroll 1
    for (; u64{index} * array.element_bytes < offset + request.bytes; ++index) {
        touch(thread, cell_at(plan, array.pages, index), writes);
    }
    if (!writes) return;
    Tally& tally = plan.tallies[number];
    const bool plain = request.operation == Operation::Write;
    set_bits(tally.write_sizes, request.bytes | (plain ? 0 : Tally::atomic_write));
    if (plain) set_bits(tally.plain_writes, 1);
    if (array.shadows.address != 0) check_races(thread, number, offset, request.bytes, request.slot, request.operation);
}

__device__ inline bool is_forbidden(const Array& array, Request request) {
    return array.space == MemorySpace::Constant && request.operation != Operation::Read;
}

__device__ __noinline__ inline void note_outside(Thread& thread, u32 number, i64 offset, Request request) {
    const Array& array = thread.plan->arrays[number];
    thread.flags |= ThreadCell::out_of_bounds;
    const i64 size = element_size(array, request);
    const u64 open_bytes = is_forbidden(array, request) ? 0 : array.bytes;
#pragma unroll 1
    for (i64 index = floor_div(offset, size); index * size < offset + request.bytes; ++index) {
        if (index >= 0 && static_cast<u64>((index + 1) * size) <= open_bytes) continue;
        note_stray(thread, Stray::key_of(Mishap::OutOfBounds, number, index), request.slot, request.operation);
    }
}

/// The real address of an access, or null if it is blocked.
__device__ inline void* guard(Thread& thread, u64 address, Request request) {
    const Plan& plan = thread.plan[0];
    const u64 window = (address >> window_bits) - first_window;
    if (window >= plan.array_count) {
        thread.flags |= ThreadCell::out_of_bounds;
        const u64 key =
            Stray::key_of(Mishap::OutOfBounds, no_array, floor_div(static_cast<i64>(address), request.bytes));
        note_stray(thread, key, request.slot, request.operation);
        return nullptr;
    }
    const auto number = static_cast<u32>(window);
    const Array& array = plan.arrays[number];
    const auto offset = static_cast<i64>(address - buffer_address(number));
    const i64 index = floor_div(offset, element_size(array, request));
    if (number < plan.buffer_count) {
        note_reach(thread, number, index, request.operation);
        if (request.operation == Operation::Write) lower_to(plan.tallies[number].store_slot, request.slot);
    }
    if (array.space == MemorySpace::Shared) thread.flags |= ThreadCell::other;
    if (offset < 0 || static_cast<u64>(offset) + request.bytes > array.bytes || is_forbidden(array, request)) {
        note_outside(thread, number, offset, request);
        return nullptr;
    }
    if ((offset & (request.bytes - 1)) != 0) {
        note_stray(thread, Stray::key_of(Mishap::Misaligned, number, index), request.slot, request.operation);
        return nullptr;
    }
    if (array.space == MemorySpace::Shared) return gridlens_shared + array.address + offset;
    if (array.space == MemorySpace::Local) {
        if (request.operation != Operation::Atomic) return reinterpret_cast<u8*>(&thread) + array.address + offset;
        lower_to(plan.totals->trouble, static_cast<u64>(Trouble::LocalAtomic) << 32 | request.slot);
        return nullptr;
    }
    if (array.space == MemorySpace::Global) note_global(thread, number, offset, static_cast<u32>(index), request);
    return &Pointer<u8>{array.address}[offset];
}

}  // namespace gridlens::device
