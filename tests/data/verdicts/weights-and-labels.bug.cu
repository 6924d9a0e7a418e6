// Mistake: Two extern __shared__ arrays of different types both start at the beginning.
// Expect: shared-overlap weights.*labels
#include <cstdio>

extern __shared__ float weights[];
extern __shared__ short labels[];

__global__ void mirror(float* answers) {
    short* ownLabels = labels;
    weights[threadIdx.x] = 0.25f * threadIdx.x;
    __syncthreads();
    ownLabels[threadIdx.x] = threadIdx.x % 3;
    __syncthreads();
    const int other = blockDim.x - 1 - threadIdx.x;
    answers[threadIdx.x] = weights[other] * ownLabels[other];
}

int main() {
    float answers[40], *device;
    cudaMalloc(&device, sizeof answers);
    mirror<<<1, 40, 40 * (sizeof(float) + sizeof(short))>>>(device);
    cudaMemcpy(answers, device, sizeof answers, cudaMemcpyDeviceToHost);
    printf("%g %g\n", answers[1], answers[35]);
    cudaFree(device);
}
