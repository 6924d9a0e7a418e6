#include <cstdio>

__device__ int paint(int* row, int at, int end) {
    if (at == end) return 0;
    const int later = paint(row, at + 1, end);
    row[at] = later;
    return later + at % 3;
}

__global__ void paintRow(int* row, int length) { paint(row, 0, length); }

int main() {
    int row[150], *device;
    cudaDeviceSetLimit(cudaLimitStackSize, 32768);
    cudaMalloc(&device, sizeof row);
    paintRow<<<1, 1>>>(device, 150);
    cudaMemcpy(row, device, sizeof row, cudaMemcpyDeviceToHost);
    printf("%d\n", row[0]);
    cudaFree(device);
}
