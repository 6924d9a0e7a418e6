#include <stdio.h>

__global__ void odds(int *v, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    while (i < n) {
        v[i] = 2 * i + 1;
        i += blockDim.x * blockIdx.x;
    }
}

int main()
{
    const int n = 1000;
    int host[n], *v;
    cudaMalloc(&v, sizeof host);
    odds<<<2, 32>>>(v, n);
    cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d %d\n", host[0], host[n - 1]);
    cudaFree(v);
}
