// A kernel that launches a kernel.
#include <cstdio>

__global__ void child(int *row) { row[threadIdx.x] = threadIdx.x; }
__global__ void parent(int *table) { child<<<1, 8>>>(table + 8 * threadIdx.x); }

int main()
{
    int *table;
    cudaMalloc(&table, 32 * sizeof(int));
    parent<<<1, 4>>>(table);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
