#include <stdio.h>

__global__ void add(int a, int b, int *sum) { *sum = a + b; }

int main()
{
    int *d_sum;
    cudaMalloc((void **)&d_sum, sizeof(int));
    add<<<1, 1>>>(19, 23, d_sum);
    cudaDeviceSynchronize();
    printf("19 + 23 = %d\n", *d_sum);
    cudaFree(d_sum);
    return 0;
}
