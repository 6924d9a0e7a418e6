// Mistake: The spare lanes return before a shuffle whose mask still names them.
// Expect: uninitialized-read shuffle
#include <cstdio>

template <class T>
__device__ T warpMax(T value) {
    for (int lanes = 1; lanes < warpSize; lanes *= 2) value = max(value, __shfl_xor_sync(~0u, value, lanes));
    return value;
}

__global__ void coldest(const long long* readings, long long* warmest, int n) {
    if (threadIdx.x >= n) return;
    long long best = warpMax(readings[threadIdx.x]);
    if (threadIdx.x == 0) *warmest = best;
}

int main() {
    long long readings[21], warmest, *device;
    for (int i = 0; i < 21; ++i) readings[i] = -5 - i;
    cudaMalloc(&device, sizeof readings + sizeof warmest);
    cudaMemcpy(device, readings, sizeof readings, cudaMemcpyHostToDevice);
    coldest<<<1, 32>>>(device, device + 21, 21);
    cudaMemcpy(&warmest, device + 21, sizeof warmest, cudaMemcpyDeviceToHost);
    printf("%lld\n", warmest);
    cudaFree(device);
}
