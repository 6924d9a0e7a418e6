// Mistake: The block's counter lacks __shared__, so the atomic is aimed at a local variable.
// Expect: invalid-atomic evens
#include <cstdio>

__global__ void countEvens(int* answer) {
    int evens = 0;
    if (threadIdx.x % 2 == 0) atomicAdd(&evens, 1);
    __syncthreads();
    if (threadIdx.x == 0) *answer = evens;
}

int main() {
    int answer = -1, *device;
    cudaMalloc(&device, sizeof answer);
    countEvens<<<1, 64>>>(device);
    cudaMemcpy(&answer, device, sizeof answer, cudaMemcpyDeviceToHost);
    printf("%d\n", answer);
}
