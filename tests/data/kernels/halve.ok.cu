__global__ void halve(const float* big, float* small, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width / 2 && y < height / 2) small[y * (width / 2) + x] = big[2 * y * width + 2 * x];
}
