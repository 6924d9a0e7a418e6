__global__ void enlarge(const float* in, float* out, int inW, int inH, int outW) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= inW || y >= inH) return;
    for (int j = 0; j < 4; ++j) out[(2 * y + j / 2) * outW + 2 * x + j % 2] = in[y * inW + x];
}
