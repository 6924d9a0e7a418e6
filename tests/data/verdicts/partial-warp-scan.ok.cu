// Lanes shuffle from beyond a partial warp, and throw those values away.
#include <cstdio>

__global__ void suffixSums(float* values) {
    const unsigned mask = (1u << blockDim.x) - 1;
    float sum = values[threadIdx.x];
    for (int step = 1; step < 32; step *= 2) {
        const float later = __shfl_down_sync(mask, sum, step);
        sum += threadIdx.x + step < blockDim.x ? later : 0.0f;
    }
    values[threadIdx.x] = sum;
}

int main() {
    float values[19], *device;
    for (int i = 0; i < 19; ++i) values[i] = i;
    cudaMalloc(&device, sizeof values);
    cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
    suffixSums<<<1, 19>>>(device);
    cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost);
    printf("%g %g %g\n", values[0], values[9], values[18]);
    cudaFree(device);
}
