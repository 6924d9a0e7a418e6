// Mistake: cudaMemcpy is given the address of the host's pointer, and so uploads part of the stack.
// Expect: api-error without the &
#include <cstdio>
#include <cstdlib>

__global__ void twice(float* values) { values[threadIdx.x] *= 2; }

int main() {
    const size_t bytes = 40 * sizeof(float);
    float *host = (float*)malloc(bytes), *device;
    for (int i = 0; i < 40; ++i) host[i] = i;
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, &host, bytes, cudaMemcpyHostToDevice);
    twice<<<1, 40>>>(device);
    cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);
    printf("%g\n", host[39]);
}
