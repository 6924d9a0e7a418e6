#include <stdio.h>

struct Buffer {
    int *data;
    Buffer(int n) { cudaMalloc(&data, n * sizeof(int)); }
    ~Buffer() { cudaFree(data); }
};

__global__ void count(int *v) { v[threadIdx.x] = threadIdx.x; }
__global__ void square(int *v) { v[threadIdx.x] *= v[threadIdx.x]; }

void prepare(Buffer b) { count<<<1, 64>>>(b.data); }

int main()
{
    int host[64] = {0};
    Buffer b(64);
    prepare(b);
    square<<<1, 64>>>(b.data);
    cudaMemcpy(host, b.data, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d\n", host[63]);
}
