__global__ void count(const int* data, int* bins, int n, int numBins) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&bins[data[i] % numBins], 1);
}
