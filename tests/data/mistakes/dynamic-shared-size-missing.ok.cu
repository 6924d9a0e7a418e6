#include <stdio.h>

__global__ void rotate(int *v)
{
    extern __shared__ int staging[];
    staging[threadIdx.x] = v[threadIdx.x];
    __syncthreads();
    v[threadIdx.x] = staging[(threadIdx.x + 1) % blockDim.x];
}

int main()
{
    const int n = 48;
    int host[n], *v;
    for (int i = 0; i < n; i++) host[i] = 10 * i;
    cudaMalloc(&v, sizeof host);
    cudaMemcpy(v, host, sizeof host, cudaMemcpyHostToDevice);
    rotate<<<1, n, n * sizeof(int)>>>(v);
    cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d %d\n", host[0], host[n - 1]);
    cudaFree(v);
}
