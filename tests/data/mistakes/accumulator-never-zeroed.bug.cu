#include <stdio.h>

__global__ void lastDigits(int n, unsigned *bins)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&bins[i * 7 % 10], 1);
}

int main()
{
    unsigned bins[10], *d_bins;
    cudaMalloc(&d_bins, sizeof bins);
    lastDigits<<<4, 256>>>(1003, d_bins);
    cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost);
    for (int d = 0; d < 10; d++) printf("%d: %u\n", d, bins[d]);
    cudaFree(d_bins);
}
