// Comparisons that were kept out of the fitting. Each line has the microseconds of the two ways.
#include "stopwatch.h"

// A thread computes `each` x `each` elements of the product.
template <int each> __global__ void product(const float* a, const float* b, float* c, int n) {
    constexpr int tile = 8 * each;
    __shared__ float s[tile][8], t[8][tile];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * tile + y, col = blockIdx.x * tile + x;
    float sum[each][each] = {};
    for (int k = 0; k < n; k += 8) {
        for (int i = 0; i < each; i++) s[y + 8 * i][x] = a[(row + 8 * i) * n + k + x];
        for (int i = 0; i < each; i++) t[y][x + 8 * i] = b[(k + y) * n + col + 8 * i];
        __syncthreads();
        for (int m = 0; m < 8; m++)
            for (int i = 0; i < each; i++)
                for (int j = 0; j < each; j++) sum[i][j] += s[y + 8 * i][m] * t[m][x + 8 * j];
        __syncthreads();
    }
    for (int i = 0; i < each; i++)
        for (int j = 0; j < each; j++) c[(row + 8 * i) * n + col + 8 * j] = sum[i][j];
}

__global__ void strided_sum(const int* in, int* out) {
    __shared__ int s[256];
    s[threadIdx.x] = in[THREAD];
    __syncthreads();
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        unsigned i = 2 * step * threadIdx.x;
        if (i < blockDim.x) s[i] += s[i + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

__global__ void shuffle_sum(const int* in, int* out, int n) {
    int sum = 0;
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) sum += in[i];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

__global__ void four_ways(float* x, int shift, int rounds) {
    float v = x[THREAD];
    switch (threadIdx.x >> shift & 3) {
        case 0: for (int r = 0; r < rounds; r++) v = v * 0.5f + 1; break;
        case 1: for (int r = 0; r < rounds; r++) v = v * v * 0.1f; break;
        case 2: for (int r = 0; r < rounds; r++) v = 3 - v * 0.25f; break;
        default: for (int r = 0; r < rounds; r++) v = fmaxf(v * 0.9f, 0.1f);
    }
    x[THREAD] = v;
}

struct Particle { float x, y, z, vx, vy, vz, mass, charge; };
__global__ void move_structs(Particle* p) { p[THREAD].x += p[THREAD].vx; }
__global__ void move_arrays(float* x, const float* vx) { x[THREAD] += vx[THREAD]; }

__global__ void gather(const float* in, const int* index, float* out) { out[THREAD] = in[index[THREAD]]; }

__global__ void line_sums(const float* in, float* out, int n, int across, int along) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += in[THREAD * across + k * along];
    out[THREAD] = sum;
}

__global__ void add_in_turn(const float* x, float* y, int n) {
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) y[i] += x[i];
}

__global__ void add_in_chunks(const float* x, float* y, int each) {
    for (int i = THREAD * each; i < (THREAD + 1) * each; i++) y[i] += x[i];
}

template <bool fast> __global__ void waves(float* x) {
    float v = x[THREAD];
    for (int r = 0; r < 32; r++) v = fast ? __sinf(v + r) : sinf(v + r);
    x[THREAD] = v;
}

template <bool divides> __global__ void digits(int* x, int base) {
    int v = x[THREAD];
    for (int r = 0; r < 64; r++) v += divides ? (v + r) / base : (v + r) >> base;
    x[THREAD] = v;
}

__constant__ float weights[64];
__global__ void weigh(float* x, int mask) {
    float sum = 0;
    for (int r = 0; r < 32; r++) sum += weights[r + (threadIdx.x & mask)];
    x[THREAD] = sum;
}

__global__ void count_floats(const int* in, float* out, int mask) {
    __shared__ float own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[in[THREAD] & mask], 1.0f);
    __syncthreads();
    out[THREAD] = own[threadIdx.x];
}

int main(int argc, char** argv) {
    if (argc > 1) runs = atoi(argv[1]);
    const int n = 1 << 20, side = 512;
    float *a = zeros<float>(2 * n), *b = zeros<float>(2 * n), *c = zeros<float>(n), *pinned;
    int *in_order = filled<int>(2 * n, [](int i) { return i % n; }), *sums = zeros<int>(n);
    int* at_random = filled<int>(n, [](int i) { return scrambled(i) % n; });

    compare("tiled-product/register-tiles", TIME(product<1><<<dim3(64, 64), dim3(8, 8)>>>(a, b, c, side)),
            TIME(product<4><<<dim3(16, 16), dim3(8, 8)>>>(a, b, c, side)));
    int* ones = filled<int>(2 * n, [](int) { return 1; });
    compare("strided-sum/shuffles", TIME(strided_sum<<<2 * n / 256, 256>>>(ones, sums)),
            TIME(shuffle_sum<<<256, 256>>>(ones, sums, 2 * n)));
    compare("divergent/uniform", TIME(four_ways<<<1024, 256>>>(c, 0, 256)), TIME(four_ways<<<1024, 256>>>(c, 5, 256)));
    auto* particles = zeros<Particle>(2 * n);
    compare("structs/arrays", TIME(move_structs<<<2 * n / 256, 256>>>(particles)),
            TIME(move_arrays<<<2 * n / 256, 256>>>(a, b)));
    compare("random-gather/in-order", TIME(gather<<<n / 256, 256>>>(a, at_random, c)),
            TIME(gather<<<n / 256, 256>>>(a, in_order, c)));
    compare("row-sums/column-sums", TIME(line_sums<<<4, 256>>>(a, c, 1024, 1024, 1)),
            TIME(line_sums<<<4, 256>>>(a, c, 1024, 1, 1024)));
    compare("one-thread/one-block", TIME(add_in_turn<<<1, 1>>>(a, c, 1 << 16)), TIME(add_in_turn<<<1, 256>>>(a, c, 1 << 16)));
    compare("chunks/grid-stride", TIME(add_in_chunks<<<256, 256>>>(a, b, 32)), TIME(add_in_turn<<<256, 256>>>(a, b, 2 * n)));
    compare("low-occupancy/high", TIME(move_arrays<<<n / 64, 64, 48 << 10>>>(c, b)), TIME(move_arrays<<<n / 64, 64>>>(c, b)));
    compare("sinf/intrinsic", TIME(waves<false><<<512, 256>>>(c)), TIME(waves<true><<<512, 256>>>(c)));
    compare("division/shift", TIME(digits<true><<<1024, 256>>>(ones, 30)), TIME(digits<false><<<1024, 256>>>(ones, 30)));
    compare("scattered-constants/uniform", TIME(weigh<<<512, 256>>>(c, 31)), TIME(weigh<<<512, 256>>>(c, 0)));
    compare("contended-shared-atomics/spread", TIME(count_floats<<<1024, 256>>>(at_random, c, 0)),
            TIME(count_floats<<<1024, 256>>>(at_random, c, 255)));
    compare("wait-after-each-launch/at-the-end",
            TIME(for (int k = 0; k < 50; k++) move_arrays<<<4, 256>>>(c, b), cudaDeviceSynchronize()),
            TIME(for (int k = 0; k < 50; k++) move_arrays<<<4, 256>>>(c, b)));

    cudaMallocHost(&pinned, 4 * n);
    std::vector<float> pageable(n);
    const float to_pageable = TIME(cudaMemcpy(pageable.data(), c, 4 * n, cudaMemcpyDeviceToHost));
    compare("back-to-pageable/to-pinned", to_pageable, TIME(cudaMemcpy(pinned, c, 4 * n, cudaMemcpyDeviceToHost)));
    compare("zero-copy/device-memory", TIME(move_arrays<<<n / 256, 256>>>(c, pinned)), TIME(move_arrays<<<n / 256, 256>>>(c, b)));
}
