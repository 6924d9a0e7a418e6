#include "vecops.h"

static __constant__ double operand;

static __global__ void apply(double *v, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        v[i] += operand;
}

void gpu_shift(double *v, int n, double amount)
{
    double *d;
    cudaMalloc((void **)&d, n * sizeof *v);
    cudaMemcpy(d, v, n * sizeof *v, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(operand, &amount, sizeof amount);
    apply<<<(n + 31) / 32, 32>>>(d, n);
    cudaMemcpy(v, d, n * sizeof *v, cudaMemcpyDeviceToHost);
    cudaFree(d);
}
