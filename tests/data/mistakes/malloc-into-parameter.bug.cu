#include <stdio.h>

__global__ void ramp(float *v) { v[threadIdx.x] = 0.5f * threadIdx.x; }

void allocate(float *p, int n) { cudaMalloc((void **)&p, n * sizeof(float)); }

int main()
{
    float host[40] = {0}, *v = NULL;
    allocate(v, 40);
    ramp<<<1, 40>>>(v);
    cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost);
    printf("%g\n", host[39]);
    cudaFree(v);
}
