// Kernels for tests/findings/values_test.cpp. Each takes an input, an output and a number.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>

namespace cg = cooperative_groups;

#define KERNEL(name) extern "C" __global__ void name(int* in, int* out, int n)
#define T threadIdx.x
#define ALL 0xffffffffu

// Registers and local arrays.

KERNEL(sum_unset) {
    int sum;  // declares sum
    for (int k = 0; k < n; ++k) sum += in[k];
    out[T] = sum;  // stores sum
}

KERNEL(sum_folded) {
    float total;
    total += in[T];
    out[T] = __float_as_int(total);
}

KERNEL(sum_folded_twice) {
    float total;
    total += in[0];
    total += in[1];
    reinterpret_cast<float*>(out)[T] = total / 2;
}

KERNEL(meant_nan) {
    float missing;
    missing = n > 0 ? in[T] : __int_as_float(0x7fffffff);
    out[T] = missing != missing;
}

KERNEL(float_never_assigned) {
    float scale = 2, offset;
    reinterpret_cast<float*>(out)[T] = scale * in[T] + offset;
}

KERNEL(never_assigned) {
    int nothing;
    out[T] = nothing + n;
}

KERNEL(set_on_the_paths_that_use_it) {
    int value;
    if (T < n) value = in[T];
    out[T] = T < n ? value : -1;
}

KERNEL(best_unset) {
    int best;
    for (int k = 0; k < 8; ++k)
        if (in[k] > n) best = k;
    out[T] = in[best];
}

__device__ bool is_large(int value, int limit) {
    bool large;
    if (value > limit) large = true;
    return large;
}

KERNEL(flag_unset) {
    out[T] = 0;
    if (is_large(in[T], n)) out[T] = 1;
}

KERNEL(table_part) {
    int table[2][4];
    for (int k = 0; k < n; ++k) table[k / 4][k % 4] = k;
    out[T] = table[T / 4 % 2][T % 4];
}

KERNEL(printed) {
    int seen[2];
    seen[0] = 1;
    if (T == 0) printf("%d\n", seen[n]);
    out[T] = 0;
}

struct Mixed {
    char tag;
    unsigned low : 3, high : 5;
    int weight;
    double size;
};

__device__ Mixed passed_on(Mixed value) { return value; }

KERNEL(struct_fields) {
    __shared__ Mixed all[32];
    Mixed own;
    own.tag = 1;
    own.low = 5;
    if (n > 0) own.weight = 3;
    all[T] = passed_on(own);
    __syncthreads();
    const Mixed other = all[31 - T];
    out[T] = other.tag + other.low + other.weight;
}

KERNEL(masked_bits) {
    int bits = in[T];
    bits = (bits & ~0xff) | 7;
    out[T] = (bits & n) + in[T] * 0;
}

// Shuffles.

KERNEL(warp_sum) {
    int value = in[T];
    for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(ALL, value, step);
    out[T] = T == 0 ? value : 0;
}

KERNEL(guarded_warp_sum) {
    int value = in[T];
    for (int step = 16; step > 0; step /= 2) {
        const int other = __shfl_down_sync(ALL, value, step);
        if (T + step < blockDim.x) value += other;
    }
    out[T] = value;
}

KERNEL(outside_mask) {
    out[T] = 0;
    if (T < 16) out[T] = __shfl_sync(0xffff, in[T], n);
}

KERNEL(group_sums) {
    const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    out[T] = cg::reduce(tile, in[T], cg::plus<int>());
    if (T % 3 == 0) out[T] += cg::reduce(cg::coalesced_threads(), in[T], cg::greater<int>());
}

// Global and shared memory.

KERNEL(load_and_drop) {
    __shared__ float tile[32];
    tile[T] = sinf(in[T]) + powf(in[T], 1.5f);
    __syncthreads();
    out[T] = T < n ? tile[T] : 0;
}

KERNEL(fill_first) {
    if (T < n) in[T] = T;
}

KERNEL(twice) { out[T] = 2 * in[T]; }

KERNEL(take_back) { in[T] = T < n ? out[T] : 0; }

KERNEL(test_output) { in[T] = out[T] > n ? in[T] * 0 + 1 : 2; }

KERNEL(into_atomic) { atomicAdd(&out[0], in[T]); }

KERNEL(exchange) {
    atomicExch(&in[T], 1);
    out[T] = in[T];
}

__device__ int kept[32];

KERNEL(keep) { kept[T] = T < n ? 0 : in[T]; }

KERNEL(fetch) { out[T] = kept[T]; }

KERNEL(last_block_only) { out[blockIdx.x * blockDim.x + T] = blockIdx.x == n ? in[T] : 0; }

// What a GPU refuses or gets wrong.

KERNEL(neighbours) {
    int first[8], second[8];
    for (int k = 0; k < 8; ++k) second[k] = k;
    for (int k = 0; k < n; ++k) first[k] = 100;
    out[T] = first[T % 8] + second[0];
}

__device__ int sum_of(const int* values, int count) {
    int scratch[2] = {0, 0};
    for (const int* next = values; next != values + count; ++next) scratch[(next - values) % 2] += *next;
    return scratch[0] + scratch[1];
}

KERNEL(passed_array) {
    out[T] = 0;
    {
        int small[2] = {1, 2};
        out[T] += sum_of(small, 2);
    }
    {
        int large[5] = {1, 2, 3, 4, 5};
        out[T] += sum_of(large, n);
    }
}

__device__ int from_above(const int* above, int depth) {
    int own[2] = {above[0] + 1, above[1]};
    return depth == 0 ? own[0] : from_above(own, depth - 1) * 3 % 7;
}

KERNEL(nested_arrays) { out[T] = from_above(in, n); }

__device__ float float_sum(int n) { return n == 0 ? 0 : 1.5f + float_sum(n - 1); }
__device__ int integer_sum(int n) { return n == 0 ? 0 : n + integer_sum(n - 1); }
__device__ int steps(int n, int so_far) { return n == 0 ? so_far : steps(n - 1, so_far + 1); }

KERNEL(deep) { out[T] = float_sum(n); }

__device__ int reread(int n) {
    int own[4];
    own[n % 4] = n;
    return n == 0 ? 0 : reread(n - 1) + own[n % 4];
}

KERNEL(deep_with_array) { out[T] = reread(n); }

KERNEL(deep_but_a_loop) { out[T] = integer_sum(n) + steps(n, 0); }

KERNEL(local_atomic) {
    int count = 0;
    atomicAdd(&count, 1);
    out[T] = count;
}

KERNEL(vector_fields) {
    const int4* quads = reinterpret_cast<const int4*>(in + n);
    out[T] = quads[T % 4].x + quads[T % 4].y;
}

__device__ int pair_sum(const int2* pairs) {
    // The parameter alone gives the type.
    return pairs->x + pairs->y;
}

KERNEL(vector_argument) { out[T] = pair_sum(reinterpret_cast<const int2*>(in + n)); }

KERNEL(vector_cast) { out[T] = ((const int2*)(in + n))[T % 4].x + ((const int2*)(in + n))[T % 4].y; }

KERNEL(vector_if_aligned) {
    const int* start = in + n;
    const int4* quads = reinterpret_cast<const int4*>(start);
    out[T] = reinterpret_cast<size_t>(start) % 16 == 0 ? quads[0].x + quads[0].y : start[0] + start[1];
}

KERNEL(two_dynamic) {
    extern __shared__ int keys[];
    extern __shared__ int counts[];
    keys[T] = in[T];
    counts[n + T] = 1;
    __syncthreads();
    out[T] = keys[T] + counts[n + T];
}

__device__ void double_in_place() {
    extern __shared__ int mine[];
    mine[T] *= 2;
}

KERNEL(dynamic_in_helper) {
    extern __shared__ int keys[];
    keys[T] = in[T];
    double_in_place();
    out[T] = keys[T];
}

KERNEL(formats) {
    const size_t size = n;
    out[T] = 0;
    if (T != 0) return;
    if (n == 0) printf("%d %5.2f %llu %s %c %*d %p 100%% %d\n", n, 0.5f * n, 1ULL * n, "text", 'c', 3, n, in, size);
    if (n == 8) {
        printf("%d\n", n);
        printf("%d %f %d\n", n, 0.5f * n, n);
        printf("%f\n", 0.5f * n);
    }
    if (n == 9) {
        printf("%d %d\n", n, n);
        printf("%d %d\n", n);
    }
    if (n == 1) printf("%zu\n", size);
    if (n == 2) printf("%d\n", 0.5f * n);
    if (n == 3) printf("%f\n", n);
    if (n == 4) printf("%d %d\n", n);
    if (n == 5) printf("%d %d\n", size, n);
    if (n == 6) printf("%.*f\n", n, 0.5f * n);
    if (n == 7) printf("no values: %d\n");
}

// Causes.

KERNEL(scaled_index) { out[T] = in[(int)T * n / 100000000]; }

KERNEL(hashed_index) { out[T] = in[(T + 1) * 2654435761u % 32u + n]; }

KERNEL(shift_left) {
    if (T < n) out[T] = in[T + 1];
}

// Reductions.

KERNEL(tree_sum) {
    __shared__ int part[128];
    part[T] = in[T];
    __syncthreads();
    for (int half = blockDim.x / 2; half > n; half /= 2) {
        if (T < half) part[T] += part[T + half];
        __syncthreads();
    }
    if (T == 0) out[0] = part[0];
}

KERNEL(tree_max) {
    __shared__ int part[128];
    part[T] = in[T];
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (T < half && part[T + half] > part[T]) part[T] = part[T + half];
        __syncthreads();
    }
    if (T == 0) out[0] = part[0];
}

KERNEL(shuffle_sum) {
    int value = in[T];
    for (int step = n; step > 0; step /= 2) value += __shfl_down_sync(ALL, value, step);
    if (T == 0) out[0] = value;
}

KERNEL(look_up) {
    __shared__ int table[128];
    table[T] = in[T];
    __syncthreads();
    int total = 0;
    for (int k = 0; k < n; ++k) total += table[k * 3 % 128];
    if (T == 0) out[0] = total;
}
