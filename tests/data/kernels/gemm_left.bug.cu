// Mistake: the left matrix is read with the row length of the right.
__global__ void gemm(int m, int n, int k, const float* a, const float* b, float* c) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y < m && x < n) {
        float sum = 0;
        for (int p = 0; p < k; ++p) sum += a[y * n + p] * b[p * n + x];
        c[y * n + x] = sum;
    }
}
