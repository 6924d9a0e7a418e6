// Mistake: Each thread divides by the total after a __syncthreads(), while other blocks may still be adding to it.
// Expect: read-write-race its own block
#include <cstdio>

__global__ void to_shares(float* weights, float* total) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(total, weights[i]);
    __syncthreads();
    weights[i] /= *total;
}

int main() {
    float *weights, *total;
    cudaMallocManaged(&weights, 256 * sizeof(float));
    cudaMallocManaged(&total, sizeof(float));
    for (int i = 0; i < 256; ++i) weights[i] = 1 + i % 4;
    *total = 0;
    to_shares<<<4, 64>>>(weights, total);
    cudaDeviceSynchronize();
    printf("%f\n", weights[0]);
}
