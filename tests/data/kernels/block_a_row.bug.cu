// Mistake: the row length is rows.
__global__ void row_sums(const float* a, float* sums, int rows, int cols) {
    float sum = 0;
    for (int c = threadIdx.x; c < cols; c += blockDim.x) sum += a[blockIdx.x * rows + c];
    atomicAdd(&sums[blockIdx.x], sum);
}
