// Mistake: the column of the right matrix is checked against inner.
#define T 16
__global__ void tiles(float* P, const float* L, const float* R, int rows, int inner, int cols) {
    __shared__ float l[T][T], r[T][T];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * T + tx, y = blockIdx.y * T + ty;
    float sum = 0;
    for (int t = 0; t < inner; t += T) {
        l[ty][tx] = y < rows && t + tx < inner ? L[y * inner + t + tx] : 0;
        r[ty][tx] = x < inner && t + ty < inner ? R[(t + ty) * cols + x] : 0;
        __syncthreads();
        for (int i = 0; i < T; ++i) sum += l[ty][i] * r[i][tx];
        __syncthreads();
    }
    if (y < rows && x < cols) P[y * cols + x] = sum;
}
