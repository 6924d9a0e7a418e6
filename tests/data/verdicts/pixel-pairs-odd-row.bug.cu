// Mistake: Rows of an odd length are cast to float2, so every other row is misaligned.
// Expect: misaligned float2
#include <cstdio>

__device__ float pairSum(const float2* pairs, int at) { return pairs[at].x + pairs[at].y; }

__global__ void halve(const float* image, float* half, int width) {
    half[blockIdx.x * blockDim.x + threadIdx.x] = pairSum((const float2*)(image + blockIdx.x * width), threadIdx.x);
}

int main() {
    float half[4 * 8], *image, *deviceHalf;
    cudaMalloc(&image, 4 * 17 * sizeof(float));
    cudaMalloc(&deviceHalf, sizeof half);
    cudaMemset(image, 0, 4 * 17 * sizeof(float));
    halve<<<4, 8>>>(image, deviceHalf, 17);
    printf("%s\n", cudaGetErrorName(cudaMemcpy(half, deviceHalf, sizeof half, cudaMemcpyDeviceToHost)));
}
