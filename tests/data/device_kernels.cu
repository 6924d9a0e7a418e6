// Kernels, right and wrong, on which the GPU engine must agree with the simulator.
#include <cassert>
#include <cstdio>

#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define GLOBAL_Z (blockIdx.z * blockDim.z + threadIdx.z)

__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = GLOBAL_X;
    if (i < n) {
        c[i] = a[i] * 1.7f + b[i];
    }
}

__global__ void add_unguarded(const float* a, const float* b, float* c, int n) {
    int i = GLOBAL_X;
    c[i] = a[i] + b[i];
}

__global__ void grid_stride(const float* a, const float* b, float* c, int n) {
    for (int i = GLOBAL_X; i < n; i += gridDim.x * blockDim.x) {
        c[i] = a[i] - b[i];
    }
}

__global__ void stencil(const float* a, const float* b, float* c, int n) {
    int i = GLOBAL_X;
    if (i >= n) return;
    c[i] = a[i - 1] + a[i] * b[i] + a[i + 2];
}

__global__ void no_block_index(const float* a, const float* b, float* c, int n) {
    if (threadIdx.x < n) c[threadIdx.x] = a[threadIdx.x];
}

__device__ float square(float x) { return x * x; }
__device__ int factorial(int n) {
    int kept[2] = {n, 1};
    return n <= 1 ? kept[n & 1] : factorial(n - 1) * kept[0];
}
struct Pair {
    float v[3];
    int pick;
};
__device__ float picked(Pair pair) { return pair.v[pair.pick]; }
__constant__ float weights[3] = {0.5f, 2.0f, 3.0f};
__device__ int visits;

__global__ void calls(const float* a, const float* b, float* c, int n) {
    int i = GLOBAL_X;
    if (i >= n) {
        if (i % 2) printf("%d is past the end\n", i);
        return;
    }
    Pair pair = {{a[i], square(b[i]), weights[i % 3]}, i % 3};
    switch (i % 5) {
        case 0: c[i] = picked(pair); break;
        case 1: c[i] = factorial(i % 7); break;
        case 2: c[i] = sqrtf(a[i]) / (b[i] + 1); break;
        case 3: atomicAdd(&visits, 1); break;
        default: c[i] = fmaxf(a[i], floorf(b[i] * 9));
    }
}

__global__ void maths(const float* a, const float* b, float* c, int n) {
    int i = GLOBAL_X;
    if (i < n) c[i] = sinf(a[i] * 7) + expf(b[i]) + logf(a[i] + 1) + powf(a[i], b[i]) + tanhf(b[i]) + cos(double(a[i])) + 2;
}

__global__ void matrix(const float* a, float* c, int rows, int cols) {
    int col = GLOBAL_X, row = GLOBAL_Y;
    if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] + 1;
}

__global__ void matrix_unguarded(const float* a, float* c, int rows, int cols) {
    int col = GLOBAL_X, row = GLOBAL_Y;
    c[row * cols + col] = a[row * cols + col] + row;
}

__global__ void wrong_stride(const float* a, float* c, int rows, int cols) {
    int col = GLOBAL_X, row = GLOBAL_Y;
    if (row < rows && col < cols) c[row * rows + col] = a[row * cols + col] + col;
}

__global__ void volume(int* v, int depth, int rows, int cols) {
    int x = GLOBAL_X, y = GLOBAL_Y, z = GLOBAL_Z;
    if (x < cols && y < rows && z < depth) v[(z * rows + y) * cols + x] += x + 100 * y + 10000 * z;
}

__global__ void tiled_product(const float* a, const float* b, float* c, int n) {
    __shared__ float left[8][8], right[8][8];
    int col = GLOBAL_X, row = GLOBAL_Y, x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int tile = 0; tile < n; tile += 8) {
        left[y][x] = row < n && tile + x < n ? a[row * n + tile + x] : 0;
        right[y][x] = col < n && tile + y < n ? b[(tile + y) * n + col] : 0;
        __syncthreads();
        for (int k = 0; k < 8; ++k) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    if (row < n && col < n) c[row * n + col] = sum;
}

__global__ void reduce_shared(const int* in, int* out, int n) {
    extern __shared__ int part[];
    int t = threadIdx.x, i = GLOBAL_X;
    part[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (t < step) part[t] += part[t + step];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, part[0]);
}

__global__ void reduce_warps(const int* in, int* out, int n) {
    int i = GLOBAL_X;
    int sum = i < n ? in[i] : 0;
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
    __syncthreads();
    if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

__global__ void histogram(const int* in, int* bins, int n) {
    int i = GLOBAL_X;
    if (i < n) atomicAdd(&bins[in[i] % 17], 1);
}

// Every element of a block's part has several writers, each after a barrier or a __syncwarp().
__global__ void take_turns(const int* in, int* out, int n) {
    int t = threadIdx.x, size = blockDim.x;
    int* own = out + blockIdx.x * size;
    own[t] = in[0];
    __syncthreads();
    own[(t + 1) % size] += t;
    __barrier_sync(0);  // as cooperative groups do
    own[t] += 1;
    __syncwarp();
    own[t ^ 1] += 2;
    __syncwarp(t % 32 < 16 ? 0x0000ffff : 0xffff0000);
    own[t ^ 8] *= 3;
    __syncthreads();
    atomicAdd(&own[t / 4], 1);
    __syncthreads();
    if (t == 5) own[0] = 7;
}

// The halves of a warp are not ordered with each other.
__global__ void half_synced(const int* in, int* out, int n) {
    int t = threadIdx.x;
    for (int turn = 0; turn < 2; ++turn) {
        out[blockIdx.x * blockDim.x + (t ^ turn * 16)] = t;
        __syncwarp(t % 32 < 16 ? 0x0000ffff : 0xffff0000);
    }
}

__global__ void clear_and_count(const int* in, int* out, int n) {
    if (GLOBAL_X == 0) out[0] = 0;
    atomicAdd(&out[0], 1);
}

__device__ unsigned scramble(unsigned x) {
    x = (x ^ x >> 15) * 0x2c1b3c6d;
    x = (x ^ x >> 12) * 0x297a2d39;
    return x ^ x >> 15;
}

// Words, bytes and atomics at places that the seed `n` picks, with barriers and __syncwarp() between rounds.
__global__ void scatter(const int* in, int* out, int n) {
    for (int round = 0; round < 6; ++round) {
        unsigned dice = scramble(scramble(n * 8 + round) + GLOBAL_X);
        int* place = out + (dice >> 8) % 48 + (dice >> 20 & 15 ? 48 * (GLOBAL_X / 32) : 0);
        if (dice % 8 == 0) *place = dice;
        if (dice % 8 == 1 && n % 2) reinterpret_cast<char*>(place)[dice >> 30] = GLOBAL_X + 1;
        if (dice % 8 == 2 && n % 3) atomicAdd(place, 1);
        unsigned sync = scramble(n + 99 * round) % 5;
        if (sync == 0) __syncthreads();
        if (sync == 1) __syncwarp();
        if (sync == 2) __syncwarp(0xffu << (threadIdx.x & 24));
        if (sync == 3) __syncwarp(0x55555555u << (threadIdx.x & 1));
    }
}

__global__ void one_element(const int* in, int* out, int n) { out[0] = n ? GLOBAL_X : 1; }

__global__ void move_points(const float3* from, float3* to, int n) {
    int i = GLOBAL_X;
    if (i > n) return;
    float3 p = from[i];
    p.y += p.x * p.z;
    to[i] = p;
}

__global__ void field_each(const float3* from, float3* to, int n) {
    int i = GLOBAL_X;
    if (i < 3 * n) (&to[i / 3].x)[i % 3] = i;
}

__global__ void byte_each(const int* in, int* out, int n) {
    int i = GLOBAL_X;
    if (i < 4 * n) reinterpret_cast<char*>(out)[i] = i;
}

__global__ void four_each(const int* in, int* out, int n) {
    int i = GLOBAL_X;
    if (4 * i < n) reinterpret_cast<int4*>(out)[i] = reinterpret_cast<const int4*>(in)[i];
}

__device__ int table[4] = {1, 2, 3, 4};
__device__ int* table_end = table + 3;

__device__ int quotient(int a, int b) { return a / b; }

// One fault for each `n`.
__global__ void faults(const int* in, int* out, int n) {
    __shared__ int first[8], second[8];
    int own[4] = {1, 2, 3, 4};
    int t = threadIdx.x;
    if (n == 0) out[t] = *static_cast<int*>(nullptr) + 1;
    if (n == 1) *reinterpret_cast<int*>(0x12345678ull * (t + 1)) = 1;
    if (n == 2) first[t] = 5;
    if (n == 3) out[t] = table[t] + table_end[-t] + weights[t];
    if (n == 4) own[t + 1000] = 1;
    if (n == 5) out[t] = *reinterpret_cast<const int*>(reinterpret_cast<const char*>(in) + t);
    if (n == 6) assert(t < 3);
    if (n == 7 && t > 4) __trap();
    if (n == 8) out[t] = atomicAdd(out - 1 - t * 1000000000ll, 1) + 1;
    if (n == 9) *const_cast<float*>(&weights[t % 3]) = 1;
    if (n == 10) first[t * 100000 + 100000] = 1;
    if (n == 11) out[t] = (t % 2 ? first : nullptr)[t % 8];
    if (n == 12) out[t] = *(t % 2 ? own : nullptr);
    if (n == 13) out[t] = 7 / (t - 5) + 7u % (t - 3u);
    if (n == 14) out[t] = 7ll % (t / 8);
    if (n == 15) out[t] = quotient(t, t - 33);
    __syncthreads();
    out[64 + t] = second[t % 8] + own[t % 4];
}

__global__ void endless(const int* in, int* out, int n) {
    while (GLOBAL_X >= n) out[1] = in[0];
}

__global__ void spin(const int* in, int* out, int n) {
    for (int i = 0; i < n; i *= 2) out[GLOBAL_X] += 1;
}

__global__ void wait_for_last(const int* in, int* out, int n) {
    volatile int* flag = out;
    if (blockIdx.x + 1 == gridDim.x) *flag = 1;
    while (*flag == 0) continue;
}

__device__ int bottomless(int n) { return bottomless(n + 1) + 1; }
__global__ void recursion(const int* in, int* out, int n) { out[0] = bottomless(n); }

// On a GPU, the lanes at the shuffle and those at the barrier may wait for each other for ever.
__global__ void split_warp(const int* in, int* out, int n) {
    int value = threadIdx.x;
    if (threadIdx.x < 16) value = __shfl_xor_sync(0xffffffff, value, 1);
    __syncthreads();
    out[threadIdx.x] = value;
}

__global__ void all_shared(const int* in, int* out, int n) {
    __shared__ int words[12 * 1024];
    for (int at = threadIdx.x; at < 12 * 1024; at += blockDim.x) words[at] = at;
    __syncthreads();
    out[threadIdx.x] = words[12 * 1024 - 1 - threadIdx.x];
}

__global__ void odd_shared(const int* in, int* out, int n) {
    __shared__ char first, second;
    extern __shared__ char rest[];
    first = 1, second = 2, rest[n] = 4;
    out[0] = first + second + rest[n];
}

__global__ void nothing() {}

__global__ void warp_and_lane(int* first_of_warp, int* lanes) {
    int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    first_of_warp[rank] = __shfl_sync(0xffffffff, rank, 0);
    lanes[rank] = lane;
}

__global__ void allocates(const int* in, int* out, int n) { out[0] = *static_cast<int*>(malloc(4)); }

__global__ void counted_barrier(const int* in, int* out, int n) { asm("bar.sync 1, 64;"); }

__global__ void through_pointer(const int* in, int* out, int n) {
    int (*function)(int) = n ? factorial : bottomless;
    out[0] = function(3);
}

__global__ void count_up(const int* in, int* out, int n) {
    int sum = 0;
    for (int turn = 0; turn < n; ++turn) sum += turn % 3;
    if (GLOBAL_X == 0) out[0] = sum;
}
