__global__ void crop(const float* in, float* out, int inWidth, int inHeight, int outWidth, int outHeight) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < outWidth && y < outHeight) out[y * outWidth + x] = in[y * inWidth + x];
}
