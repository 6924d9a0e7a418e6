// Mistake: Each thread should mark its own pixel, but the index is missing, so all of them mark the first.
// Expect: write-race
#include <cstdio>

__global__ void bright(const unsigned char* pixels, int* mask, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && pixels[i] > 200) *mask = 1;
}

int main() {
    const int n = 100;
    unsigned char* pixels;
    int *mask, marked = 0;
    cudaMallocManaged(&pixels, n);
    cudaMallocManaged(&mask, n * sizeof(int));
    for (int i = 0; i < n; i++) pixels[i] = i * 41 % 256, mask[i] = 0;
    bright<<<1, 256>>>(pixels, mask, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++) marked += mask[i];
    printf("%d\n", marked);
}
