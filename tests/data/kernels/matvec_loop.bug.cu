// Mistake: the loop runs to rows.
__global__ void matvec(int rows, int cols, const double* a, const double* v, double* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows) return;
    double sum = 0;
    for (int j = 0; j < rows; ++j) sum += a[i * cols + j] * v[j];
    out[i] = sum;
}
