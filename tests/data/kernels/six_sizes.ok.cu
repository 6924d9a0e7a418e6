__global__ void multiply(float* A, float* B, float* C, int numARows, int numAColumns, int numBRows, int numBColumns,
                         int numCRows, int numCColumns) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y >= numARows || x >= numBColumns) return;
    float sum = 0;
    for (int j = 0; j < numAColumns; ++j) sum += A[y * numAColumns + j] * B[j * numBColumns + x];
    C[y * numCColumns + x] = sum;
}
