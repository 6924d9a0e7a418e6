#include <cstdio>
#include <initializer_list>

__global__ void differences(const int* heights, int* steps, int n) {
    for (int i = threadIdx.x; i + 1 < n; i += blockDim.x) steps[i] = heights[i + 1] - heights[i];
}

__global__ void squares(const int* steps, int* costs, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) costs[i] = steps[i] * steps[i];
}

__global__ void countSteep(const int* costs, int* steep, int n) {
    int own = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        if (costs[i] > 9) ++own;
    atomicAdd(steep, own);
}

int main() {
    const int n = 90;
    int heights[n], steep, *deviceHeights, *steps, *costs, *copy, *deviceSteep;
    for (int i = 0; i < n; ++i) heights[i] = i * i % 11;
    for (int** array : {&deviceHeights, &steps, &costs, &copy}) cudaMalloc(array, sizeof heights);
    cudaMalloc(&deviceSteep, sizeof steep);
    cudaMemset(deviceSteep, 0, sizeof steep);
    cudaMemcpy(deviceHeights, heights, sizeof heights, cudaMemcpyHostToDevice);
    differences<<<1, 32>>>(deviceHeights, steps, n);
    squares<<<1, 32>>>(steps, costs, n);
    cudaMemcpy(copy, costs, sizeof heights, cudaMemcpyDeviceToDevice);
    countSteep<<<1, 32>>>(copy, deviceSteep, n - 1);
    cudaMemcpy(&steep, deviceSteep, sizeof steep, cudaMemcpyDeviceToHost);
    printf("%d steep steps\n", steep);
    for (int* array : {deviceHeights, steps, costs, copy, deviceSteep}) cudaFree(array);
}
