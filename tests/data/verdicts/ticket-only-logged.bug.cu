// Mistake: The ticket is only written to a log, and the block with the highest index is taken to be the last to finish.
// Expect: read-write-race decides nothing
#include <cstdio>

__device__ unsigned finished;

__global__ void tallest(const int* heights, int* of_block, unsigned* finishing_order, int* result) {
    if (threadIdx.x != 0) return;
    int best = 0;
    for (int k = 0; k < 20; ++k) best = max(best, heights[blockIdx.x * 20 + k]);
    of_block[blockIdx.x] = best;
    __threadfence();
    finishing_order[blockIdx.x] = atomicInc(&finished, gridDim.x);
    if (blockIdx.x + 1 < gridDim.x) return;
    __threadfence();
    for (int block = 0; block < gridDim.x; ++block) best = max(best, of_block[block]);
    *result = best;
}

int main() {
    int *heights, *of_block, *result;
    unsigned* finishing_order;
    cudaMallocManaged(&heights, 100 * sizeof(int));
    cudaMallocManaged(&of_block, 5 * sizeof(int));
    cudaMallocManaged(&finishing_order, 5 * sizeof(unsigned));
    cudaMallocManaged(&result, sizeof(int));
    for (int i = 0; i < 100; ++i) heights[i] = 150 + i * 13 % 47;
    for (int block = 0; block < 5; ++block) of_block[block] = 0;
    tallest<<<5, 32>>>(heights, of_block, finishing_order, result);
    cudaDeviceSynchronize();
    printf("%d, and block 0 finished as number %u\n", *result, finishing_order[0]);
}
