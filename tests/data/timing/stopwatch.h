// Times work with events. The program's argument is how many runs each median is taken from; the default is one.
#pragma once
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

static int runs = 1;

template <class Prepare, class Work> float microseconds(Prepare prepare, Work work) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    std::vector<float> times(runs);
    for (float& time : times) {
        prepare();
        cudaDeviceSynchronize();
        cudaEventRecord(start);
        work();
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&time, start, stop);
    }
    if (cudaError_t error = cudaGetLastError()) printf("%s\n", cudaGetErrorName(error));
    std::sort(times.begin(), times.end());
    return 1000 * times[runs / 2];
}

template <class Work> float microseconds(Work work) { return microseconds([] {}, work); }

#define TIME(...) microseconds([&] { __VA_ARGS__; })

inline void compare(const char* name, float first, float second) { printf("%s,%.1f,%.1f\n", name, first, second); }

template <class T> T* zeros(size_t count) {
    T* array;
    cudaMalloc(&array, count * sizeof(T));
    cudaMemset(array, 0, count * sizeof(T));
    return array;
}

template <class T, class Value> T* filled(size_t count, Value value) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; i++) values[i] = value(i);
    T* array;
    cudaMalloc(&array, count * sizeof(T));
    cudaMemcpy(array, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return array;
}

__host__ __device__ inline unsigned scrambled(unsigned x) {
    x = (x ^ x >> 16) * 0x45d9f3bu;
    x = (x ^ x >> 16) * 0x45d9f3bu;
    return x ^ x >> 16;
}

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
