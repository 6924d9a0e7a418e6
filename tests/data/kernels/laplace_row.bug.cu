// Mistake: the input is read with the height as its row length.
__global__ void laplace(const float* u, float* out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
        const float* p = u + y * height + x;
        out[y * width + x] = p[-1] + p[1] + p[-width] + p[width] - 4 * p[0];
    }
}
