#include <stdio.h>

__constant__ int coins[4];

__global__ void worth(int amount, int *cents) { cents[threadIdx.x] = amount * coins[threadIdx.x]; }

int main()
{
    int host[4] = {1, 5, 10, 25}, *cents;
    cudaMemcpyToSymbol(coins, host, sizeof host);
    cudaMalloc(&cents, sizeof host);
    worth<<<1, 4>>>(3, cents);
    cudaMemcpy(host, cents, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d %d %d %d\n", host[0], host[1], host[2], host[3]);
    cudaFree(cents);
}
