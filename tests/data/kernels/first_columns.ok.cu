__global__ void first_columns(const float* in, float* out, int rows, int cols, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows)
        for (int j = 0; j < k; ++j) out[i * k + j] = in[i * cols + j];
}
