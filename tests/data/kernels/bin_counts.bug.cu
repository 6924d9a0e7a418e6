// Mistake: the count is not atomic.
__global__ void count(const int* data, int* bins, int n, int numBins) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) bins[data[i] % numBins] += 1;
}
