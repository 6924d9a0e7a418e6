// Mistake: The kernel indexes a pitched array with row * width, and the copy back goes by the pitch.
// Expect: api-error ignores the pitch
#include <cstdio>

__global__ void gradient(int* image, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) image[y * width + x] = x + y;
}

int main() {
    const int width = 50, height = 20;
    int *image, host[height][width];
    size_t pitch;
    cudaMallocPitch(&image, &pitch, width * sizeof(int), height);
    gradient<<<dim3(4, 2), dim3(16, 16)>>>(image, width, height);
    cudaMemcpy2D(host, sizeof host[0], image, pitch, sizeof host[0], height, cudaMemcpyDeviceToHost);
    printf("%d\n", host[height - 1][width - 1]);
}
