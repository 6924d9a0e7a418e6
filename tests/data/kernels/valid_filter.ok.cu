__global__ void filter(const float* image, const float* weights, float* out, unsigned H, unsigned W, unsigned K) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x + K > W || y + K > H) return;
    float sum = 0;
    for (unsigned r = 0; r < K; ++r)
        for (unsigned c = 0; c < K; ++c) sum += image[(y + r) * W + x + c] * weights[r * K + c];
    out[y * (W - K + 1) + x] = sum;
}
