__global__ void batched(const float* in, float* out, int batch, int rows, int cols) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    size_t base = (size_t)blockIdx.z * rows * cols;
    if (blockIdx.z < batch && x < cols && y < rows) out[base + x * rows + y] = in[base + y * cols + x];
}
