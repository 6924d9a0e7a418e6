__global__ void add_bias(float* t, const float* bias, int N, int C, int H, int W) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N * C * H * W) t[i] += bias[i / (H * W) % C];
}
