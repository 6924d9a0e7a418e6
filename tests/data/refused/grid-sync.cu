// A barrier across the whole grid, with a cooperative launch.
#include <cooperative_groups.h>
#include <cstdio>

__global__ void mirror(int *a, int *b)
{
    auto grid = cooperative_groups::this_grid();
    a[grid.thread_rank()] = grid.thread_rank();
    grid.sync();
    b[grid.thread_rank()] = a[grid.size() - 1 - grid.thread_rank()];
}

int main()
{
    int *a, *b;
    cudaMalloc(&a, 128 * sizeof(int));
    cudaMalloc(&b, 128 * sizeof(int));
    void *args[] = {&a, &b};
    cudaLaunchCooperativeKernel((void *)mirror, 4, 32, args);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
