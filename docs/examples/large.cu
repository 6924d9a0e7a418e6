__global__ void blend(const float* a, const float* b, float* c, int rows, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
#if check
    if (row >= rows || col >= cols) return;
#endif
    int i = row * cols + col;
    c[i] = (a[i] + b[i]) / 2;
}
