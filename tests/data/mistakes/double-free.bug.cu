#include <stdio.h>

__global__ void halve(const float *from, float *to) { to[threadIdx.x] = from[threadIdx.x] / 2; }

int main()
{
    float host[32], *current, *next;
    for (int i = 0; i < 32; i++) host[i] = 8 * i;
    cudaMalloc(&current, sizeof host);
    cudaMalloc(&next, sizeof host);
    cudaMemcpy(current, host, sizeof host, cudaMemcpyHostToDevice);
    for (int step = 0; step < 3; step++) {
        halve<<<1, 32>>>(current, next);
        current = next;
        next = current;
    }
    cudaMemcpy(host, current, sizeof host, cudaMemcpyDeviceToHost);
    printf("%g\n", host[31]);
    cudaFree(current);
    cudaFree(next);
}
