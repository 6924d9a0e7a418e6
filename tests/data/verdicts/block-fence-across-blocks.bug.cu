// Mistake: The partial sums are published with __threadfence_block(), which does not reach other blocks.
// Expect: read-write-race __threadfence\(\)
#include <cstdio>

__global__ void sum_of_squares(long long* partial, unsigned* count, long long* total) {
    long long own = 0;
    for (int k = 0; k < 50; ++k) own += (blockIdx.x * 50 + k) * (blockIdx.x * 50 + k);
    partial[blockIdx.x] = own;
    __threadfence_block();
    if (atomicAdd(count, 1) != gridDim.x - 1) return;
    __threadfence_block();
    long long all = 0;
    for (unsigned block = 0; block < gridDim.x; ++block) all += partial[block];
    *total = all;
}

int main() {
    long long *partial, *total, result = 0;
    unsigned* count;
    cudaMalloc(&partial, 6 * sizeof(long long));
    cudaMalloc(&total, sizeof(long long));
    cudaMalloc(&count, sizeof(unsigned));
    cudaMemset(count, 0, sizeof(unsigned));
    sum_of_squares<<<6, 1>>>(partial, count, total);
    cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
    printf("%lld\n", result);
}
