#include <stdio.h>

#define N 96

__global__ void plusTen(int *v) { v[blockIdx.x * blockDim.x + threadIdx.x] += 10; }

int main()
{
    int v[N], *dev_v;
    for (int i = 0; i < N; i++) v[i] = i;
    cudaMalloc((void **)&dev_v, N * sizeof(int));
    cudaMemcpy(dev_v, v, N * sizeof(int), cudaMemcpyHostToDevice);
    plusTen<<<3, 32>>>(dev_v);
    cudaMemcpy(v, dev_v, N * sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d %d\n", v[0], v[N - 1]);
    cudaFree(dev_v);
}
