__device__ int clamp(int v, int end) { return min(max(v, 0), end - 1); }

__global__ void box_blur(const float* src, float* dst, int w, int h, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    float sum = 0;
    for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx) sum += src[clamp(y + dy, h) * w + clamp(x + dx, w)];
    dst[y * w + x] = sum;
}
