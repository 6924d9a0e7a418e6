#include <stdio.h>

__global__ void reverse(const int *in, int *out) { out[blockDim.x - 1 - threadIdx.x] = in[threadIdx.x]; }

void reverseOnGpu(int *values, int n)
{
    int *in, *out;
    cudaMalloc(&in, n * sizeof(int));
    cudaMalloc(&out, n * sizeof(int));
    cudaMemcpy(in, values, sizeof(values), cudaMemcpyHostToDevice);
    reverse<<<1, n>>>(in, out);
    cudaMemcpy(values, out, n * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(in);
    cudaFree(out);
}

int main()
{
    int values[64];
    for (int i = 0; i < 64; i++) values[i] = 100 + i;
    reverseOnGpu(values, 64);
    printf("%d %d\n", values[0], values[63]);
}
