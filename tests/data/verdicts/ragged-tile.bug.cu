// Mistake: The last column keeps a mean with a cell of the tile that lies outside the image.
// Expect: uninitialized-read tile\[0\]\[5\]
#include <cstdio>

constexpr int side = 8, width = 13;

// The tile's cells outside the image stay unset.
__global__ void blurRight(const float* image, float* blurred) {
    __shared__ float tile[side][side + 1];
    const int x = blockIdx.x * side + threadIdx.x, y = blockIdx.y * side + threadIdx.y;
    if (x < width && y < width) tile[threadIdx.y][threadIdx.x] = image[y * width + x];
    if (threadIdx.x == side - 1 && x + 1 < width && y < width) tile[threadIdx.y][side] = image[y * width + x + 1];
    __syncthreads();
    const float own = tile[threadIdx.y][threadIdx.x];
    const float mean = fmaxf(0.0f, (own + tile[threadIdx.y][threadIdx.x + 1]) / 2);
    if (x < width && y < width) blurred[y * width + x] = mean;
}

int main() {
    float image[width * width], *in, *out, total = 0;
    for (int i = 0; i < width * width; ++i) image[i] = i % 9;
    cudaMalloc(&in, sizeof image);
    cudaMalloc(&out, sizeof image);
    cudaMemcpy(in, image, sizeof image, cudaMemcpyHostToDevice);
    blurRight<<<dim3(2, 2), dim3(side, side)>>>(in, out);
    cudaMemcpy(image, out, sizeof image, cudaMemcpyDeviceToHost);
    for (float value : image) total += value;
    printf("%.1f\n", total);
    cudaFree(in);
    cudaFree(out);
}
