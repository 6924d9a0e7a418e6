// Mistake: The kernel adds a pitch in bytes to a pointer to int.
// Expect: out-of-bounds is in bytes
#include <cstdio>

__global__ void gradient(int* image, size_t pitch, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) image[y * pitch + x] = x + y;
}

int main() {
    const int width = 50, height = 20;
    int *image, host[height][width];
    size_t pitch;
    cudaMallocPitch(&image, &pitch, width * sizeof(int), height);
    gradient<<<dim3(4, 2), dim3(16, 16)>>>(image, pitch, width, height);
    cudaMemcpy2D(host, sizeof host[0], image, pitch, sizeof host[0], height, cudaMemcpyDeviceToHost);
    printf("%d\n", host[height - 1][width - 1]);
}
