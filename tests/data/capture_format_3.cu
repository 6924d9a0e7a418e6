// The program behind capture_format_3.glcap: each thing that format 3 added is used once.
#include <cstdio>

__global__ void sum_up(int* sums, volatile int* ready, int rounds) {
    int sum = 0;
    for (int round = 0; round < rounds; ++round) sum += round;
    if (threadIdx.x < 4) sums[threadIdx.x] = sum;
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0) *ready = 1;
}

int main() {
    int *sums, *ready;
    cudaDeviceSetLimit(cudaLimitStackSize, 2048);
    cudaMallocManaged(&sums, 4 * sizeof(int));
    cudaMallocHost(&ready, sizeof(int));
    *ready = 0;
    sum_up<<<1, 512>>>(sums, ready, 5);
    const int early = sums[1];  // races with the launch
    while (*static_cast<volatile int*>(ready) == 0) {}
    printf("%d %d\n", early, sums[2]);
}
