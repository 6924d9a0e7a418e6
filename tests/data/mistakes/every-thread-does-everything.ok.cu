#include <stdio.h>

#define ROWS 128
#define COLS 1024

__global__ void addMatrices(const float *a, const float *b, float *c)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < ROWS * COLS) c[i] = a[i] + b[i];
}

int main()
{
    static float host[ROWS * COLS];
    float *a, *b, *c;
    for (int i = 0; i < ROWS * COLS; i++) host[i] = i;
    cudaMalloc(&a, sizeof host);
    cudaMalloc(&b, sizeof host);
    cudaMalloc(&c, sizeof host);
    cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpy(b, host, sizeof host, cudaMemcpyHostToDevice);
    addMatrices<<<256, 512>>>(a, b, c);
    cudaMemcpy(host, c, sizeof host, cudaMemcpyDeviceToHost);
    printf("%.0f %.0f\n", host[1], host[ROWS * COLS - 1]);
    cudaFree(a); cudaFree(b); cudaFree(c);
}
