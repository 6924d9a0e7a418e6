#include <stdio.h>

__global__ void multiply(const int *a, const int *b, int *c, int n)
{
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    if (i < n) c[i] = a[i] * b[i];
}

int main()
{
    const int n = 500;
    int a[n], b[n], c[n], *d_a, *d_b, *d_c;
    for (int i = 0; i < n; i++) { a[i] = i; b[i] = n - i; }
    cudaMalloc(&d_a, sizeof a);
    cudaMalloc(&d_b, sizeof b);
    cudaMalloc(&d_c, sizeof c);
    cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);
    multiply<<<2, 256>>>(d_a, d_b, d_c, n);
    cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost);
    printf("%d %d\n", c[1], c[250]);
    cudaFree(d_a); cudaFree(d_b); cudaFree(d_c);
}
