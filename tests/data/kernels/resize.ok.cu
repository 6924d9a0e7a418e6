__global__ void resize(const float* src, int srcW, int srcH, float* dst, int dstW, int dstH) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < dstW && y < dstH) dst[y * dstW + x] = src[y * srcH / dstH * srcW + x * srcW / dstW];
}
