// Mistake: the inner loop runs to n.
__global__ void gemm(int m, int n, int k, const float* a, const float* b, float* c) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y < m && x < n) {
        float sum = 0;
        for (int p = 0; p < n; ++p) sum += a[y * k + p] * b[p * n + x];
        c[y * n + x] = sum;
    }
}
