__global__ void flip(const float* in, float* out, int total, int rows, int cols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < total) out[i % cols * rows + i / cols] = in[i];
}
