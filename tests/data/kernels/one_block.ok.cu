__global__ void negate(const int* a, int* b, int rows, int cols) {
    int r = threadIdx.y, c = threadIdx.x;
    if (r < rows && c < cols) b[r * cols + c] = -a[r * cols + c];
}
