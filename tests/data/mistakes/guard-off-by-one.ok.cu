#include <stdio.h>

__global__ void saxpy(int n, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    y[i] = a * x[i] + y[i];
}

int main()
{
    const int n = 300;
    float host[n], *x, *y;
    for (int i = 0; i < n; i++) host[i] = i;
    cudaMalloc(&x, sizeof host);
    cudaMalloc(&y, sizeof host);
    cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpy(y, x, sizeof host, cudaMemcpyDeviceToDevice);
    saxpy<<<(n + 127) / 128, 128>>>(n, 2.0f, x, y);
    cudaMemcpy(host, y, sizeof host, cudaMemcpyDeviceToHost);
    printf("%g\n", host[n - 1]);
    cudaFree(x);
    cudaFree(y);
}
