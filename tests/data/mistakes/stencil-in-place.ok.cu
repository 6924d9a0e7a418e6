#include <stdio.h>

__global__ void smooth(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = (in[(i + n - 1) % n] + 2 * in[i] + in[(i + 1) % n]) / 4;
}

int main()
{
    const int n = 256;
    float ring[n], *d_ring, *d_result;
    for (int i = 0; i < n; i++) ring[i] = i % 8 * 4;
    cudaMalloc(&d_ring, sizeof ring);
    cudaMalloc(&d_result, sizeof ring);
    cudaMemcpy(d_ring, ring, sizeof ring, cudaMemcpyHostToDevice);
    smooth<<<4, 64>>>(d_ring, d_result, n);
    cudaMemcpy(ring, d_result, sizeof ring, cudaMemcpyDeviceToHost);
    printf("%g %g %g\n", ring[0], ring[1], ring[n - 1]);
    cudaFree(d_ring);
    cudaFree(d_result);
}
