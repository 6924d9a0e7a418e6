// Mistake: the square result has dim as its row length.
__global__ void distances(const float* points, float* d, int count, int dim) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= count || y >= count) return;
    float sum = 0;
    for (int j = 0; j < dim; ++j) sum += fabsf(points[x * dim + j] - points[y * dim + j]);
    d[y * dim + x] = sum;
}
