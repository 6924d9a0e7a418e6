// Mistake: the row length is rows.
__global__ void matvec(int rows, int cols, const double* a, const double* v, double* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows) return;
    double sum = 0;
    for (int j = 0; j < cols; ++j) sum += a[i * rows + j] * v[j];
    out[i] = sum;
}
