// Small device functions that the hooks and the summary kernels both use.
#pragma once

#include "gpu/device/kernels/layout.h"

namespace gridlens::device {

/// Set during a launch on an element that unordered writes gave different values. The summary takes it off.
inline constexpr u32 other_values_flag = 1U << 31;
inline constexpr u32 whole_warp = ~0U;

template <class Cell>
__device__ Cell& cell_at(const LaunchPlan& plan, Pointer<Pointer<Cell>> pages, u32 index) {
    return pages[index >> plan.page_shift][index & ((1U << plan.page_shift) - 1)];
}

/// A cell is 16 aligned bytes, but its type does not tell the compiler so.
template <class Cell>
__device__ Cell load_cell(const Cell& cell) {
    return std::bit_cast<Cell>(reinterpret_cast<const uint4&>(cell));
}

template <class Cell>
__device__ void store_cell(Cell& cell, Cell value) {
    reinterpret_cast<uint4&>(cell) = std::bit_cast<uint4>(value);
}

/// The type that CUDA's atomic functions take for a u32 or a u64.
template <class T>
using AtomicWord = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

template <class T>
__device__ AtomicWord<T>* atomic(T& word) {
    return reinterpret_cast<AtomicWord<T>*>(&word);
}

// The next three functions look before they use an atomic, so that millions of threads on one word do not queue. The
// words only ever move one way, so a stale look costs an atomic and nothing else. They return a value that the word has
// held.

template <class T>
__device__ T raise_to(T& word, T value) {
    const T seen = word;
    return seen >= value ? seen : atomicMax(atomic(word), AtomicWord<T>{value});
}

template <class T>
__device__ T lower_to(T& word, T value) {
    const T seen = word;
    return seen <= value ? seen : atomicMin(atomic(word), AtomicWord<T>{value});
}

__device__ inline void set_bits(u32& word, u32 bits) {
    if ((word & bits) != bits) atomicOr(&word, bits);
}

/// Reads past the cache, for a word that other SMs or the host change.
template <class T>
__device__ T fresh(const T& word) {
    return *static_cast<const volatile T*>(&word);
}

__device__ inline u32 sm_id() {
    u32 sm = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return sm;
}

__device__ inline u32 own_lane() {
    u32 lane = 0;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

__device__ inline u32* count_row(const LaunchPlan& plan) { return &plan.counts[sm_id() % count_rows * plan.row_words]; }

/// Of the lanes that call it together with the same key: their number for the lowest, and 0 for the others.
__device__ inline u32 count_alike(u32 key) {
    const u32 alike = __match_any_sync(__activemask(), key);
    return __ffs(static_cast<int>(alike)) - 1 == own_lane() ? __popc(alike) : 0;
}

__device__ inline u32 block_size() { return blockDim.x * blockDim.y * blockDim.z; }

__device__ inline u32 block_rank() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

/// The launch rank of the block's first thread.
__device__ inline u32 block_start() { return block_rank() * block_size(); }

__device__ inline u32 rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

/// The calling thread's launch rank.
__device__ inline u32 own_rank() { return block_start() + rank_in_block(); }

}  // namespace gridlens::device
