__global__ void join(const float* a, const float* b, float* out, int rows, int m, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows) return;
    for (int j = 0; j < m; ++j) out[i * (m + n) + j] = a[i * m + j];
    for (int j = 0; j < n; ++j) out[i * (m + n) + m + j] = b[i * n + j];
}
