// The functions that the instrumenter makes a kernel call. They are compiled to PTX when Gridlens is built, and
// merged into the user's module. Each takes the calling thread's state first. Those that may end the thread then
// take its Marks and its first word of line bits.
#include "gpu/device/kernels/single_visit.h"

#define HOOK extern "C" __device__ __noinline__

namespace gridlens::device {
namespace {

/// A loop looks at the alarm once in so many turns.
constexpr u64 turns_between_looks = 256;

__device__ u32* line_bits(Thread& thread) { return reinterpret_cast<u32*>(&thread + 1); }

/// Library code has no line of its own, and takes its caller's.
__device__ u32 slot_or_caller(const Thread& thread, u32 slot) { return slot != 0 ? slot : thread.slot; }

/// Lanes that ran the same lines are counted together.
__device__ void count_lines(Thread& thread, u32 first_lines) {
    const LaunchPlan& plan = thread.plan[0];
    u32* counts = count_row(plan);
#pragma unroll 1
    for (u32 word = 0; word < plan.line_words; ++word) {
        u32 bits = word == 0 ? first_lines : line_bits(thread)[word];
        const u32 alike = __match_any_sync(__activemask(), bits), lanes = __popc(alike);
        if (alike == whole_warp) {
            if ((bits >> own_lane() & 1) != 0) atomicAdd(&counts[word * 32 + own_lane()], lanes);
            continue;
        }
        if (__ffs(static_cast<int>(alike)) - 1 != own_lane()) continue;
#pragma unroll 1
        for (; bits != 0; bits &= bits - 1) atomicAdd(&counts[word * 32 + __ffs(static_cast<int>(bits)) - 1], lanes);
    }
}

__device__ void store_own_cell(const Thread& thread, ThreadCell cell) {
    const LaunchPlan& plan = thread.plan[0];
    store_cell(cell_at(plan, plan.thread_pages, own_rank()), cell);
    constexpr u32 work = ThreadCell::wrote | ThreadCell::read | ThreadCell::other;
    if ((cell.thread & work) == 0 || (cell.thread & ThreadCell::out_of_bounds) != 0) {
        lower_to(plan.totals->first_unusual, own_rank());
    }
}

/// Later blocks do not start, and those under way end at their next look.
__device__ void stop_launch(const Thread& thread) { lower_to(thread.plan->totals->last_rank, own_rank()); }

__device__ bool is_stopped(const Thread& thread) {
    static_assert(offsetof(Totals, alarm) == 0 && offsetof(Totals, last_rank) == 4);
    const u64 both = fresh(reinterpret_cast<const u64&>(thread.plan->totals[0]));
    return static_cast<u32>(both) != 0 || both >> 32 < block_start();
}

/// Every warp-wide operation waits here first, so that lanes which wait for each other at different operations, and
/// would hang a GPU, go on without each other instead. Returns the lanes that take part, and those that have not
/// exited.
__device__ __noinline__ uint2 meet(Thread& thread, u32 wanted_mask, u32 wanted_operation) {
    constexpr u32 block_barrier = 0;
    // All lanes must make the same three calls. A compiler that knew one caller's arguments would drop some of them.
    volatile u64& request = thread.value[0];
    request = u64{wanted_operation} << 32 | wanted_mask | 1U << own_lane();
    const u64 key = request;
    const auto mask = static_cast<u32>(key), operation = static_cast<u32>(key >> 32);
    for (;;) {
        const u32 live = __ballot_sync(whole_warp, 1);
        const u32 peers = __match_any_sync(whole_warp, key) & mask;
        const bool complete = (mask & live) == peers;
        const bool stuck = __ballot_sync(whole_warp, complete) == 0;
        if (complete || (stuck && operation != block_barrier)) return {peers, live};
    }
}

}  // namespace

struct Guarded {
    void* address;
    u64 marks;
};

__device__ __forceinline__ Guarded guarded(Thread& thread, u64 packed, u64 address, u32 bytes, u32 slot,
                                           Operation operation) {
    auto marks = std::bit_cast<Marks>(packed);
    void* real = guard(thread, marks, address, {bytes, slot_or_caller(thread, slot), operation});
    return {real == nullptr && operation == Operation::Read ? thread.plan->zeros : real, std::bit_cast<u64>(marks)};
}

__device__ __forceinline__ Guarded guarded_single_visit(Thread& thread, u64 packed, u64 address, u32 bytes, u32 slot,
                                                        Operation operation) {
    __builtin_assume(__isLocal(&thread));
    auto marks = std::bit_cast<Marks>(packed);
    void* real = guard_single_visit(thread, marks, address, {bytes, slot_or_caller(thread, slot), operation});
    return {real, std::bit_cast<u64>(marks)};
}

/// Writes the thread's cell and ends it.
HOOK void gridlens_end(Thread& thread, u64 packed, u32 lines) {
    __builtin_assume(__isLocal(&thread));
    const auto [bits, element] = std::bit_cast<Marks>(packed);
    store_own_cell(thread, {block_rank(), threadIdx.x | threadIdx.y << 10 | threadIdx.z << 20 | (bits & ~Marks::reach),
                            element, static_cast<u16>(bits), static_cast<u16>(sm_id())});
    count_lines(thread, lines);
    asm volatile("exit;" ::: "memory");
}

HOOK void gridlens_begin(Thread& thread, u64 plan_address) {
    __builtin_assume(__isLocal(&thread));
    const u32 in_block = rank_in_block();
    thread.plan = {plan_address};
    thread.slot = 0;
    const LaunchPlan& plan = thread.plan[0];
    if (plan.loops) thread.loops = thread.depth = 0;
    if (plan.finds_races) {
        thread.epoch = 0;
        restart_warp_clock(thread);
    }
    // What a kernel reads before it sets it is then zero, as in the simulator.
#pragma unroll 1
    for (u32 word = 1; word < plan.cleared_words; ++word) line_bits(thread)[word] = 0;
#pragma unroll 1
    for (u32 word = in_block; word < plan.shared_words; word += block_size()) {
        reinterpret_cast<u32*>(gridlens_shared)[word] = 0;
    }
    if (plan.is_brief) return;
    if (__syncthreads_or(in_block == 0 && is_stopped(thread)) == 0) return;
    store_own_cell(thread, {});
    asm volatile("exit;" ::: "memory");
}

/// The address to load from, or null if gridlens_load() must find it.
HOOK Guarded gridlens_quick_load(Thread& thread, u64 marks, u64 address, u32 bytes, u32 slot) {
    return guarded_single_visit(thread, marks, address, bytes, slot, Operation::Read);
}

/// The address to store to, or null if gridlens_store() must find it.
HOOK Guarded gridlens_quick_store(Thread& thread, u64 marks, u64 address, u32 bytes, u32 slot) {
    return guarded_single_visit(thread, marks, address, bytes, slot, Operation::Write);
}

/// The address to load from. For a blocked load it is that of zeros.
HOOK Guarded gridlens_load(Thread& thread, u64 marks, u64 address, u32 bytes, u32 slot) {
    return guarded(thread, marks, address, bytes, slot, Operation::Read);
}

/// The address to store to, or null.
HOOK Guarded gridlens_store(Thread& thread, u64 marks, u64 address, u32 bytes, u32 slot) {
    return guarded(thread, marks, address, bytes, slot, Operation::Write);
}

/// The address for an atomic, or null.
HOOK Guarded gridlens_atomic(Thread& thread, u64 marks, u64 address, u32 bytes, u32 slot) {
    return guarded(thread, marks, address, bytes, slot, Operation::Atomic);
}

/// Before each backward branch that is taken.
HOOK void gridlens_loop(Thread& thread, u64 marks, u32 lines, u32 slot) {
    if (++thread.loops > thread.plan->loop_budget) {
        lower_to(thread.plan->totals->stalled, u64{own_rank()} << 32 | slot_or_caller(thread, slot));
        stop_launch(thread);
        gridlens_end(thread, marks, lines);
    }
    if (thread.loops % turns_between_looks == 0 && is_stopped(thread)) gridlens_end(thread, marks, lines);
}

/// Before a call that may lead back to its caller. It counts as a turn of a loop.
HOOK void gridlens_descend(Thread& thread, u64 marks, u32 lines, u32 slot) {
    volatile u8 here = 0;
    const auto stack = static_cast<u32>(reinterpret_cast<u64>(&here));
    if (thread.depth == 0) thread.stack_start = stack;
    const auto used = static_cast<u32>(abs(static_cast<i32>(thread.stack_start - stack)));
    if (++thread.depth > thread.plan->most_depth || used > thread.plan->recursion_bytes) {
        lower_to(thread.plan->totals->aborted,
                 static_cast<u64>(AbortReason::TooDeep) << 32 | slot_or_caller(thread, slot));
        stop_launch(thread);
        gridlens_end(thread, marks, lines);
    }
    gridlens_loop(thread, marks, lines, slot);
}

HOOK void gridlens_ascend(Thread& thread) { --thread.depth; }

/// The address of a local array in a recursive kernel, which has a copy of it for each depth.
HOOK u64 gridlens_local(Thread& thread, u32 array) {
    return buffer_address(array + thread.depth * thread.plan->local_count);
}

/// A shared address, of either width, as a generic one.
HOOK u64 gridlens_widen(Thread& thread, u64 address) {
    const u64 window = address >> narrow_bits;
    if (window == 0 || address >> 32 != 0) return address;
    const auto shared = static_cast<u32>(window - 1);
    return buffer_address(thread.plan->first_shared + shared) + (address - narrow_address(shared));
}

HOOK u64 gridlens_narrow(Thread& thread, u64 address) {
    const u64 number = (address >> window_bits) - first_window;
    if (number < thread.plan->first_shared || number >= thread.plan->array_count) return 0;
    const u32 start = narrow_address(static_cast<u32>(number) - thread.plan->first_shared);
    return static_cast<u32>(start + (address - buffer_address(number)));
}

/// 1 if a generic address is in that MemorySpace.
HOOK u64 gridlens_is_in(Thread& thread, u64 address, u32 space) {
    const u64 number = (address >> window_bits) - first_window;
    const MemorySpace found =
        number < thread.plan->array_count ? thread.plan->arrays[number].space : MemorySpace::Global;
    return found == static_cast<MemorySpace>(space) ? 1 : 0;
}

/// Before a shuffle, a vote or a match: the mask that it may safely use. `operation` tells them apart, and is not 0.
HOOK u64 gridlens_meet(Thread& thread, u32 mask, u32 operation) { return meet(thread, mask, operation).x; }

/// In place of __syncwarp().
HOOK void gridlens_sync_warp(Thread& thread, u32 mask) {
    const uint2 lanes = meet(thread, mask, ~0U);
    __syncwarp(lanes.x);
    if (thread.plan->finds_races) merge_warp_clocks(thread, lanes.x, lanes.y);
}

/// Before __syncthreads(). Lanes need to meet only in a kernel that has warp-wide operations.
HOOK void gridlens_barrier(Thread& thread, u32 lanes_meet) {
    if (lanes_meet != 0) meet(thread, whole_warp, 0);
    if (!thread.plan->finds_races) return;
    thread.epoch = min(thread.epoch + 1, last_epoch);
    restart_warp_clock(thread);
}

/// Before an integer division whose divisor is 0.
HOOK void gridlens_divide(Thread& thread, u32 slot) {
    note_fault(thread, FaultEntry::key_of(FaultCause::DivisionByZero, no_array, 0), slot_or_caller(thread, slot),
               Operation::Write);
}

/// In place of a failed assert(), with the address of its text; or of a trap, with 0.
HOOK void gridlens_fail(Thread& thread, u64 marks, u32 lines, u64 text, u32 slot) {
    const u64 number = (text >> window_bits) - first_window;
    const u32 array = number < thread.plan->array_count ? static_cast<u32>(number) : no_array;
    note_fault(thread, FaultEntry::key_of(FaultCause::Assertion, array, 0), slot_or_caller(thread, slot),
               Operation::Write);
    gridlens_end(thread, marks, lines);
}

}  // namespace gridlens::device
