// Mistake: the result has m as its row length.
__global__ void gemm(int m, int n, int k, const float* a, const float* b, float* c) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y < m && x < n) {
        float sum = 0;
        for (int p = 0; p < k; ++p) sum += a[y * k + p] * b[p * n + x];
        c[y * m + x] = sum;
    }
}
