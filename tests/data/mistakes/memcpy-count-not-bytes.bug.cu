#include <stdio.h>

__global__ void celsius(const float *kelvin, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = kelvin[i] - 273.0f;
}

int main()
{
    const int n = 400;
    float readings[n], *d_kelvin, *d_out;
    for (int i = 0; i < n; i++) readings[i] = 200 + i;
    cudaMalloc(&d_kelvin, n * sizeof(float));
    cudaMalloc(&d_out, n * sizeof(float));
    cudaMemcpy(d_kelvin, readings, n, cudaMemcpyHostToDevice);
    celsius<<<4, 128>>>(d_kelvin, d_out, n);
    cudaMemcpy(readings, d_out, n * sizeof(float), cudaMemcpyDeviceToHost);
    printf("%g %g\n", readings[0], readings[n - 1]);
    cudaFree(d_kelvin);
    cudaFree(d_out);
}
