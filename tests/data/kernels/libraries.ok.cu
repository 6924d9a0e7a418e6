// Kernels that need a cooperative launch, CUB's block size, and cuRAND.
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <curand_kernel.h>
__global__ void mirror(int* a, int* b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = i * i;
    cooperative_groups::this_grid().sync();
    if (i < n) b[i] = a[n - 1 - i];
}
__global__ void sums(const float* in, float* out, int n) {
    using Reduce = cub::BlockReduce<float, 128>;
    __shared__ Reduce::TempStorage scratch;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float s = Reduce(scratch).Sum(i < n ? in[i] : 0);
    if (threadIdx.x == 0) out[blockIdx.x] = s;
}
__global__ void roll(float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    curandState s;
    curand_init(1, i, 0, &s);
    if (i < n) out[i] = curand_normal(&s);
}
