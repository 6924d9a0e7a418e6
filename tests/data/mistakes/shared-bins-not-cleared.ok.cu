#include <stdio.h>

#define BINS 16

__global__ void nibbles(const unsigned char *data, int *histogram)
{
    __shared__ int mine[BINS];
    if (threadIdx.x < BINS) mine[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&mine[data[threadIdx.x] % BINS], 1);
    __syncthreads();
    if (threadIdx.x < BINS) atomicAdd(&histogram[threadIdx.x], mine[threadIdx.x]);
}

int main()
{
    unsigned char data[200], *d_data;
    int histogram[BINS], *d_histogram;
    for (int i = 0; i < 200; i++) data[i] = i * 3;
    cudaMalloc(&d_data, sizeof data);
    cudaMalloc(&d_histogram, sizeof histogram);
    cudaMemcpy(d_data, data, sizeof data, cudaMemcpyHostToDevice);
    cudaMemset(d_histogram, 0, sizeof histogram);
    nibbles<<<1, 200>>>(d_data, d_histogram);
    cudaMemcpy(histogram, d_histogram, sizeof histogram, cudaMemcpyDeviceToHost);
    printf("%d %d\n", histogram[0], histogram[1]);
    cudaFree(d_data);
    cudaFree(d_histogram);
}
