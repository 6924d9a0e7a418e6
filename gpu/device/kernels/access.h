// The guard in front of every memory access: it finds the array that a virtual address is aimed at, records the
// access, and gives the real address or blocks it.
#pragma once

#include "gpu/device/kernels/races.h"
#include "gpu/device/kernels/touch.h"

extern __shared__ __align__(16) unsigned char gridlens_shared[];

namespace gridlens::device {

struct AccessRequest {
    u32 bytes, slot;
    Operation operation;
};

/// Local memory has no elements, so an index in it counts accesses of this size.
__device__ inline i64 element_size(const Array& array, AccessRequest request) {
    return array.space == MemorySpace::Local ? request.bytes : array.element_bytes;
}

/// Adds the thread to a table entry. With no room it is only counted: the host then runs the job again with more.
__device__ __noinline__ inline void note_fault(const Thread& thread, u64 key, u32 slot, Operation operation) {
    constexpr u32 most_probes = 128;
    const LaunchPlan& plan = thread.plan[0];
    Totals& totals = plan.totals[0];
    const u32 probes = totals.faults_dropped == 0 ? most_probes : 0;
    const auto home = static_cast<u32>(mix(key));
#pragma unroll 1
    for (u32 probe = 0; probe < probes; ++probe) {
        FaultEntry& entry = plan.fault_entries[(home + probe * (probe + 1) / 2) & (plan.fault_capacity - 1)];
        u64 holder = entry.key;
        if (holder == 0) holder = atomicCAS(atomic(entry.key), 0, key);
        if (holder != 0 && holder != key) continue;
        if (holder == 0) atomicAdd(&totals.fault_entries, 1);
        raise_to(operation == Operation::Read ? entry.reader : entry.writer, ~own_rank());
        // A thread's first access stays its example.
        if (~entry.example >> 32 != own_rank()) {
            raise_to(entry.example, ~(u64{own_rank()} << 32 | site_of(slot, operation)));
        }
        return;
    }
    if (totals.faults_dropped < 1U << 30) atomicAdd(&totals.faults_dropped, 1);
}

/// For an access that is aimed at a buffer, in bounds or not.
__device__ inline void note_buffer_aim(const LaunchPlan& plan, Marks& marks, u32 number, i32 index,
                                       AccessRequest request) {
    if (request.operation == Operation::Write) lower_to(plan.tallies[number].store_slot, request.slot);
    const u32 strength = request.operation == Operation::Read ? Marks::loaded : Marks::stored;
    if ((marks.bits & Marks::reach) < strength) marks = {(marks.bits & ~Marks::reach) | strength | (number + 1), index};
}

__device__ inline void note_aim(const LaunchPlan& plan, Marks& marks, u32 number, i32 index, AccessRequest request) {
    if (number < plan.buffer_count) note_buffer_aim(plan, marks, number, index, request);
}

__device__ inline void note_global(const Thread& thread, Marks& marks, u32 number, const Array& array, u64 offset,
                                   AccessRequest request) {
    const LaunchPlan& plan = thread.plan[0];
    const u32 size = array.element_bytes, rank = own_rank();
    // A GPU has no instruction that divides.
    auto index = static_cast<u32>((size & (size - 1)) == 0 ? offset >> __popc(size - 1) : offset / size);
    note_aim(plan, marks, number, static_cast<i32>(index), request);
    const bool writes = request.operation != Operation::Read;
    marks.bits |= writes ? ThreadCell::wrote : ThreadCell::read;
    // A wide access through a cast pointer covers several elements.
#pragma unroll 1
    do {
        touch(plan, rank, number, array, index, writes);
    } while (u64{++index} * size < offset + request.bytes);
    if (!writes) return;
    const u32 kind = request.operation == Operation::Write ? Tally::plain_write : Tally::atomic_write;
    set_bits(plan.tallies[number].writes, request.bytes | kind);
    if (array.shadows.address != 0) check_races(thread, number, offset, request.bytes, request.slot, request.operation);
}

/// The bytes of an array that an access may use.
__device__ inline u64 open_bytes(const Array& array, AccessRequest request) {
    return array.space == MemorySpace::Constant && request.operation != Operation::Read ? 0 : array.bytes;
}

__device__ __noinline__ inline Marks note_blocked(const Thread& thread, Marks marks, u64 address, u32 bytes, u32 slot,
                                                  Operation operation) {
    const AccessRequest request{bytes, slot, operation};
    const u64 window = (address >> window_bits) - first_window;
    const bool wild = window >= thread.plan->array_count;
    const u32 number = wild ? no_array : static_cast<u32>(window);
    const auto offset = static_cast<i64>(wild ? address : address - buffer_address(number));
    const i64 size = wild ? bytes : element_size(thread.plan->arrays[number], request);
    const i64 first = floor_div(offset, size);
    if (wild) {
        marks.bits |= ThreadCell::out_of_bounds;
        note_fault(thread, FaultEntry::key_of(FaultCause::OutOfBounds, no_array, first), slot, operation);
        return marks;
    }
    constexpr i64 most = std::numeric_limits<i32>::max();
    note_aim(thread.plan[0], marks, number,
             static_cast<i32>(first > most        ? most
                              : first < -most - 1 ? -most - 1
                                                  : first),
             request);
    const Array& array = thread.plan->arrays[number];
    if (array.space == MemorySpace::Shared) marks.bits |= ThreadCell::other;
    const u64 open = open_bytes(array, request);
    if (offset >= 0 && static_cast<u64>(offset) + bytes <= open) {
        note_fault(thread, FaultEntry::key_of(FaultCause::Misaligned, number, first), slot, operation);
        return marks;
    }
    marks.bits |= ThreadCell::out_of_bounds;
#pragma unroll 1
    for (i64 index = first; index * size < offset + bytes; ++index) {
        if (index >= 0 && static_cast<u64>((index + 1) * size) <= open) continue;
        note_fault(thread, FaultEntry::key_of(FaultCause::OutOfBounds, number, index), slot, operation);
    }
    return marks;
}

/// Moves an address of a whole program into the window of the array that it is aimed at. Any other stays as it is.
__device__ inline u64 in_window(const LaunchPlan& plan, u64 address) {
#pragma unroll 1
    for (u32 first = 0, end = plan.placement_count; first < end;) {
        const u32 middle = (first + end) / 2;
        const Placement& placement = plan.placements[middle];
        if (address < placement.begin) {
            end = middle;
        } else if (address >= placement.end) {
            first = middle + 1;
        } else {
            return buffer_address(placement.array) + (address - placement.address);
        }
    }
    return address;
}

/// The real address of an access, or null if it is blocked.
__device__ __forceinline__ void* guard(Thread& thread, Marks& marks, u64 address, AccessRequest request) {
    const LaunchPlan& plan = thread.plan[0];
    if (address >> window_bits < first_window) address = in_window(plan, address);
    const u64 window = (address >> window_bits) - first_window;
    if (window < plan.array_count) {
        const auto number = static_cast<u32>(window);
        const Array array = plan.arrays[number];
        const u64 offset = address - buffer_address(number), open = open_bytes(array, request);
        if (offset < open && offset + request.bytes <= open && (offset & (request.bytes - 1)) == 0) {
            if (array.space == MemorySpace::Shared) {
                marks.bits |= ThreadCell::other;
                return gridlens_shared + array.address + offset;
            }
            if (array.space == MemorySpace::Global) note_global(thread, marks, number, array, offset, request);
            if (array.space != MemorySpace::Local) return &Pointer<u8>{array.address}[offset];
            if (request.operation != Operation::Atomic) return reinterpret_cast<u8*>(&thread) + array.address + offset;
            lower_to(plan.totals->aborted, static_cast<u64>(AbortReason::LocalAtomic) << 32 | request.slot);
            return nullptr;
        }
    }
    marks = note_blocked(thread, marks, address, request.bytes, request.slot, request.operation);
    return nullptr;
}

}  // namespace gridlens::device
