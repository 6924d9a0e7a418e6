// Measures, on a real GPU, the costs that gpu/model/kernel_time.cpp and host_schedule.h take as constants.
//     nvcc -O3 -arch=native --extended-lambda tests/bench/calibrate.cu && ./a.out
#include <chrono>

#include "../data/timing/stopwatch.h"

__global__ void nothing() {}
__global__ void copy(const float* in, float* out) { out[THREAD] = in[THREAD]; }
__global__ void bump(float* a, int stride) { a[size_t{THREAD} * stride] += 1; }
__global__ void store(float* a, unsigned stride, unsigned mask) { a[THREAD * stride & mask] = 1; }

__global__ void load(const float* a, float* out, unsigned stride, unsigned mask, int rounds) {
    float sum = 0;
    for (int r = 0; r < rounds; r++) sum += a[(THREAD * stride + r * 1056 * 256 * stride + r * 32) & mask];
    if (sum == 1) *out = sum;
}

__global__ void chase(const int* next, int* out, int rounds) {
    int at = 0;
    for (int r = 0; r < rounds; r++) at = next[at];
    *out = at;
}

template <class T, class Step>
__global__ void repeat(T* x, Step step) {
    __shared__ T shared[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) shared[i] = 0;
    __syncthreads();
    T v = x[THREAD] + threadIdx.x;
#pragma unroll 16
    for (int r = 0; r < 1024; r++) v = step(v, r, shared);
    x[THREAD] = v + shared[threadIdx.x];
}

template <class T>
__global__ void add_to(T* x, unsigned stride, unsigned mask, unsigned lanes) {
    if (threadIdx.x % 32 < lanes) atomicAdd(&x[(THREAD & mask) * stride], T(threadIdx.x % 3 + 1));
}
__global__ void count(int* x) { atomicAdd(x, 1); }
__global__ void total(int* x) { atomicAdd(x, threadIdx.x); }
__global__ void scatter(int* x, unsigned mask) { atomicAdd(&x[scrambled(THREAD) & mask], 1); }

#define SHOW(...) printf("%9.2f  %s\n", TIME(__VA_ARGS__), #__VA_ARGS__)
// Cycles at 1.98 GHz for each warp's step: on a full SM of 132, and alone.
#define STEP(T, ...)                                                                              \
    {                                                                                             \
        const auto step = [=] __device__(T v, int r, T* s) -> T { return __VA_ARGS__; };          \
        T* const x = zeros<T>(1056 * 256);                                                        \
        printf("%8.2f %8.2f  %s %s\n", (TIME(repeat<<<1056, 256>>>(x, step)) - 5) * 1980 / 65536, \
               (TIME(repeat<<<1, 32>>>(x, step)) - 5) * 1980 / 1024, #T, #__VA_ARGS__);           \
    }

template <class Work>
void show_host(const char* name, Work work) {
    std::vector<double> times(51);
    for (double& time : times) {
        cudaDeviceSynchronize();
        const auto start = std::chrono::steady_clock::now();
        work();
        time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(times.begin(), times.end());
    printf("%9.2f  host: %s\n", times[25], name);
}
#define HOST(...) show_host(#__VA_ARGS__, [&] { __VA_ARGS__; })

int main() {
    runs = 9;
    const int m = 1 << 20, three = runs / 3;
    float *a = zeros<float>(256 * m), *b = zeros<float>(64 * m), *pinned, *managed;
    int* counts = zeros<int>(16 * m);
    std::vector<float> pageable(16 * m);
    cudaMallocHost(&pinned, 64 * m);
    cudaMallocManaged(&managed, 64 * m);
    cudaEvent_t event;
    cudaEventCreate(&event);
    for (int k = 0; k < 500; k++) copy<<<m / 4, 256>>>(a, b);  // raises the clock

    SHOW();
    SHOW(nothing<<<1, 1>>>());
    SHOW(for (int k = 0; k < 100; k++) nothing<<<1, 1>>>());
    SHOW(copy<<<1, 32>>>(a, b));
    SHOW(copy<<<m / 16, 256>>>(a, b));
    SHOW(for (int k = 0; k < 10; k++) copy<<<m / 16, 256>>>(a, b));
    HOST(nothing<<<1, 1>>>());
    HOST(nothing<<<1, 1>>>(), cudaDeviceSynchronize());
    HOST(cudaDeviceSynchronize());
    HOST(cudaEventRecord(event));
    HOST(cudaMemcpyAsync(a, pinned, 4, cudaMemcpyDefault));
    HOST(void* p; cudaMalloc(&p, 4 * m); cudaFree(p));
    for (int threads : {32, 256, 1024}) SHOW(nothing<<<m / 4, threads>>>());
    for (int bytes : {4, 1 << 16, m, 16 * m, 64 * m}) {
        printf("%d bytes\n", bytes);
        HOST(cudaMemcpy(a, pinned, bytes, cudaMemcpyDefault));
        HOST(cudaMemcpy(pinned, a, bytes, cudaMemcpyDefault));
        HOST(cudaMemcpy(a, pageable.data(), bytes, cudaMemcpyDefault));
        HOST(cudaMemcpy(pageable.data(), a, bytes, cudaMemcpyDefault));
        SHOW(cudaMemcpy(a, b, bytes, cudaMemcpyDefault));
    }
    for (int n : {m / 4, 4 * m, 16 * m}) {
        const auto touch = [&] { std::fill_n(managed, n, 1.0f); };
        const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
        printf("%d managed floats: faults %.0f, prefetch %.0f\n", n,
               microseconds(touch, [&] { bump<<<n / 256, 256>>>(managed, 1); }),
               microseconds(touch, [&] { cudaMemPrefetchAsync(managed, 4 * n, gpu, 0); }));
    }
    for (int n : {1, 2, 4, 8, 16, 64}) printf("%d Mi floats\n", n), SHOW(copy<<<n * m / 256, 256>>>(a, b));
    for (int stride : {1, 2, 4, 8, 16, 32}) {
        printf("stride %d\n", stride);
        SHOW(bump<<<m / 256, 256>>>(a, stride));
        SHOW(bump<<<8 * m / 256, 256>>>(a, stride));
        SHOW(store<<<16 * m / 256, 256>>>(a, stride, 2 * m - 1));
        for (unsigned mask : {4095, 2 * m - 1, 256 * m - 1}) SHOW(load<<<1056, 256>>>(a, b, stride, mask, 128));
        SHOW(load<<<1, 1024>>>(a, b, stride, 2 * m - 1, 128));
        SHOW(store<<<8, 1024>>>(a, stride, 2 * m - 1));
    }
    for (int n : {1024, m, 64 * m}) {
        int* next = filled<int>(n, [n](int i) { return (i + 33 * 32) % n; });
        printf("%d ints\n", n), SHOW(chase<<<1, 1>>>(next, counts, 20000));
        SHOW(cudaMemset(a, 0, 256 * m), chase<<<1, 1>>>(next, counts, 20000));
    }
    for (unsigned mask : {0, 1, 7, 31, 255, 4095, m - 1}) {
        printf("mask %u\n", mask);
        SHOW(add_to<<<m / 256, 256>>>(a, 1, mask, 32));
        SHOW(add_to<<<m / 256, 256>>>(counts, 1, mask, 32));
        SHOW(add_to<<<m / 256, 256>>>(a, 32, mask, 32));
        SHOW(scatter<<<m / 256, 256>>>(counts, mask));
    }
    SHOW(add_to<<<m / 256, 256>>>(a, 1, 0, 1));
    SHOW(count<<<m / 256, 256>>>(counts));
    SHOW(total<<<m / 256, 256>>>(counts));

    STEP(float, v * 0.5f + 1)
    STEP(double, v * 0.5 + 1)
    STEP(int, v* v + r)
    STEP(int, (v ^ r) + (v >> 3))
    STEP(int, v / (three + r) + 12345678)
    STEP(long, v % (three + r) + 12345678901)
    STEP(float, 3 / (v + 1))
    STEP(double, 3 / (v + 1))
    STEP(float, sqrtf(v + 2))
    STEP(double, sqrt(v + 2))
    STEP(float, __expf(-v))
    STEP(float, expf(-v))
    STEP(float, int(v) + 0.5f)
    STEP(float, __shfl_xor_sync(~0u, v, 1) + 1)
    STEP(float, (__syncthreads(), v + 1))
    STEP(int, s[(v + threadIdx.x) & 1023])
    STEP(int, s[(v + threadIdx.x * 32) & 1023])
    STEP(int, (atomicAdd(s + threadIdx.x, v), v + r))
    STEP(int, (atomicAdd(s + threadIdx.x * three / 1024, v), v + r))
    STEP(int, (atomicAdd(s + threadIdx.x * three / 1024, 1), v + r))
    STEP(float, (atomicAdd(s + threadIdx.x, v), v + 1))
    STEP(float, (atomicAdd(s + threadIdx.x * three / 12, v), v + 1))
    STEP(float, (atomicAdd(s + threadIdx.x * three / 96, v), v + 1))
}
