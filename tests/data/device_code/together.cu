// Threads that work together: atomics, warp functions and cooperative groups. No answer depends on the order in which
// threads run. Model-written.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cuda/atomic>

#include "common.h"

namespace cg = cooperative_groups;

__device__ u64 cells[512];

/// Every four threads apply `change` to one cell in shared memory and to one in global memory.
template <class T, class Change>
__device__ u64 contended(T start, Change change) {
    __shared__ T near[32];
    T* const far = reinterpret_cast<T*>(&cells[case_number() / 4]);
    if (threadIdx.x % 4 == 0) near[threadIdx.x / 4] = *far = start;
    __syncthreads();
    change(&near[threadIdx.x / 4]);
    change(far);
    __syncthreads();
    const u64 answer = all(near[threadIdx.x / 4], *far);
    __syncthreads();
    return answer;
}

#define CONTENDED(T, ...) contended<T>(a, [=](T* p) { __VA_ARGS__; })
#define SCOPES(T, name, x) CONTENDED(T, name(p, x)), CONTENDED(T, name##_block(p, x)), CONTENDED(T, name##_system(p, x))
#define ATOMICS(kind, T)                                                                              \
    VALUE(kind##_atomic_limits, T, SCOPES(T, atomicMin, b), SCOPES(T, atomicMax, b))                  \
    VALUE(kind##_atomic_logic, T, SCOPES(T, atomicAnd, b), SCOPES(T, atomicOr, b), SCOPES(T, atomicXor, b))
ATOMICS(int_signed, int)
ATOMICS(int_unsigned, u32)
ATOMICS(long_signed, long long)
ATOMICS(long_unsigned, u64)
VALUE(int_atomic_counts, u32, SCOPES(int, atomicAdd, b), SCOPES(u32, atomicSub, b), SCOPES(u32, atomicInc, 5),
      SCOPES(u32, atomicDec, 5), SCOPES(u64, atomicAdd, b), SCOPES(int, atomicExch, 3), SCOPES(u64, atomicExch, 3))
VALUE(float_atomic_sums, float, SCOPES(float, atomicAdd, 0.3f), SCOPES(double, atomicAdd, 0.3),
      SCOPES(float, atomicExch, 2), CONTENDED(float, atomicAdd(p, 1e-40f)))

template <class T>
__device__ void multiply(T* cell, T by) {
    for (T seen = 0, old; (old = atomicCAS(cell, seen, T(seen * by))) != seen;) seen = old;
}
VALUE(long_compare_and_swap, u64, CONTENDED(u64, multiply<u64>(p, b)), CONTENDED(u32, multiply<u32>(p, b)),
      CONTENDED(unsigned short, multiply<unsigned short>(p, b % 100)))

template <class T>
using Ref = cuda::atomic_ref<T, cuda::thread_scope_device>;
VALUE(int_atomic_refs, int, CONTENDED(int, Ref<int>(*p).fetch_add(b, cuda::memory_order_relaxed)),
      CONTENDED(int, Ref<int>(*p).fetch_max(b)), CONTENDED(u64, Ref<u64>(*p) ^= b), CONTENDED(float, Ref<float>(*p) += 2),
      CONTENDED(int, Ref<int> ref(*p); int seen = ref.load(); while (!ref.compare_exchange_weak(seen, seen ^ b));))

KERNEL(int_atomic_object, u32) {
    __shared__ cuda::atomic<u32, cuda::thread_scope_block> total;
    if (threadIdx.x == 0) total.store(0, cuda::memory_order_release);
    __syncthreads();
    total += a;
    __syncthreads();
    return total.load(cuda::memory_order_acquire);
}

VALUE(long_shuffles, long long, __shfl_sync(~0u, a, b), __shfl_sync(~0u, int(a), b, 8), __shfl_up_sync(~0u, float(a), 3),
      __shfl_down_sync(~0u, double(a), 5, 16), __shfl_xor_sync(~0u, a, c & 31), __shfl_xor_sync(~0u, u32(a), 9, 4))

KERNEL(int_votes, int) {
    int same = 0;
    const u32 everyone = __activemask(), some = __ballot_sync(~0u, a < b);
    const u32 matched = __match_all_sync(~0u, blockIdx.x, &same);
    u64 inner = 0;
    if (a < b) inner = all(__ballot_sync(some, c & 1), __shfl_sync(some, c, __ffs(some) - 1), __match_any_sync(some, c & 3));
    __syncwarp();
    return all(everyone, some, inner, matched, same, __all_sync(~0u, a != 7), __any_sync(~0u, a == b), __uni_sync(~0u, a),
               __syncthreads_count(a < c), __syncthreads_and(a != 7), __syncthreads_or(a == 7));
}

KERNEL(int_block_group, u32) {
    __shared__ u32 values[128];
    const cg::thread_block block = cg::this_thread_block();
    const cg::grid_group grid = cg::this_grid();
    values[block.thread_rank()] = a;
    block.sync();
    const u32 other = values[block.size() - 1 - block.thread_rank()];
    block.barrier_wait(block.barrier_arrive());
    cg::sync(block);
    return all(other, block.group_index().x, block.thread_index().x, block.dim_threads().x, grid.thread_rank(),
               grid.size(), grid.block_rank(), grid.is_valid(), cg::this_thread().size());
}

template <class Group>
__device__ u64 sums(const Group& group, u32 a) {
    group.sync();
    return all(group.thread_rank(), group.size(), group.shfl(a, 0), group.any(a % 16 == 0), group.all(a % 16 != 0),
               cg::reduce(group, a, cg::plus<u32>()), cg::reduce(group, int(a), cg::less<int>()),
               cg::reduce(group, a, cg::bit_xor<u32>()), cg::reduce(group, float(a % 99), cg::plus<float>()),
               cg::reduce(group, u64(a), [](u64 x, u64 y) { return x > y ? x : y; }), cg::inclusive_scan(group, a),
               cg::exclusive_scan(group, a));
}

template <int size>
__device__ u64 tile_of(u32 a) {
    const auto tile = cg::tiled_partition<size>(cg::this_thread_block());
    const u64 answer = all(sums(tile, a), tile.meta_group_rank(), tile.meta_group_size());
    if constexpr (size > 32) return answer;
    else return all(answer, tile.shfl_down(a, 1), tile.shfl_up(a, 2), tile.shfl_xor(a, 3), tile.ballot(a & 1), tile.match_any(a & 3));
}
KERNEL(int_tiles_of_4, u32) { return tile_of<4>(a); }
KERNEL(int_tiles_of_16, u32) { return tile_of<16>(a); }
KERNEL(int_tiles_of_32, u32) { return tile_of<32>(a); }

KERNEL(int_tiles_of_64, u32) {
    __shared__ cg::block_tile_memory<128> memory;
    const auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
    return all(sums(tile, a), tile.meta_group_rank(), sums(cg::tiled_partition<8>(tile), b));
}

KERNEL(int_tiles_of_64_share_memory, u32) {
    __shared__ cg::block_tile_memory<128> memory;
    __shared__ u32 values[128];
    const auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
    for (int round = 0; round < 3; ++round) {
        values[threadIdx.x] = a;
        tile.sync();
        a = 3 * a + values[threadIdx.x ^ (33 + round)];
        tile.sync();
    }
    return a;
}

#if __CUDA_ARCH__ >= 800
KERNEL(int_tiles_in_reserved_memory, u32) { return tile_of<64>(a); }
VALUE(int_warp_reductions, int, __reduce_add_sync(~0u, a), __reduce_min_sync(~0u, a), __reduce_max_sync(~0u, u32(a)),
      __reduce_and_sync(~0u, a | b), __reduce_or_sync(~0u, a & b), __reduce_xor_sync(~0u, a))
VALUE(int_three_way_limits, int, __vimax3_s32(a, b, c), __vimin3_u16x2(a, b, c), __viaddmax_s32_relu(a, b, c),
      __vimax_s16x2_relu(a, b), __viaddmin_s16x2(a, b, c))
#endif

KERNEL(int_tiles_sized_at_run_time, u32) {
    __shared__ u32 values[128];
    const cg::thread_group tile = cg::tiled_partition(cg::this_thread_block(), 8);
    values[threadIdx.x] = a;
    tile.sync();
    return all(values[threadIdx.x ^ 7], tile.thread_rank(), tile.size());
}

KERNEL(int_coalesced_threads, u32) {
    if (b % 3 == 0) return 0;
    const cg::coalesced_group active = cg::coalesced_threads();
    return sums(active, a);
}

KERNEL(int_partitions, u32) {
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const u64 labelled = sums(cg::labeled_partition(warp, b % 5), a);
    return all(labelled, sums(cg::binary_partition(warp, c % 2 == 0), a));
}

KERNEL(int_memcpy_async, u32) {
    __shared__ alignas(16) u64 values[128];
    const cg::thread_block block = cg::this_thread_block();
    cells[case_number()] = all(a, b);
    block.sync();
    cg::memcpy_async(block, values, &cells[blockIdx.x * 128], sizeof values);
    cg::wait(block);
    return values[127 - threadIdx.x];
}
