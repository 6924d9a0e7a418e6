__global__ void diagonal(const float* m, float* d, int rows, int cols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows && i < cols) d[i] = m[i * cols + i];
}
