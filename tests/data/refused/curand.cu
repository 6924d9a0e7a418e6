// Random numbers from cuRAND's device functions.
#include <cstdio>
#include <curand_kernel.h>

__global__ void roll(float *out)
{
    curandState state;
    curand_init(1234, threadIdx.x, 0, &state);
    out[threadIdx.x] = curand_uniform(&state);
}

int main()
{
    float *out;
    cudaMalloc(&out, 32 * sizeof(float));
    roll<<<1, 32>>>(out);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
