#include <stdio.h>
#include <stdlib.h>

__global__ void negate(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = -in[i];
}

int main()
{
    const int n = 200;
    size_t bytes = n * sizeof(float);
    float *h_in = (float *)malloc(bytes), *h_out = (float *)calloc(n, sizeof(float)), *d_in, *d_out;
    for (int i = 0; i < n; i++) h_in[i] = i + 0.5f;
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);
    cudaMemcpy(d_in, h_in, bytes, cudaMemcpyHostToDevice);
    negate<<<2, 128>>>(d_in, d_out, n);
    cudaMemcpy(h_out, d_out, bytes, cudaMemcpyDeviceToHost);
    printf("%.1f %.1f\n", h_out[0], h_out[n - 1]);
    cudaFree(d_in);
    cudaFree(d_out);
}
