// Mistake: The event is recorded before the launch that the other stream needs.
// Expect: stream-race recorded before `prepare`
#include <cstdio>

__device__ float weights[32];

__global__ void prepare() { weights[threadIdx.x] = 0.5f * threadIdx.x; }
__global__ void apply(float* out) { out[threadIdx.x] = weights[31 - threadIdx.x]; }

int main() {
    float *out, first;
    cudaMalloc(&out, 32 * sizeof(float));
    cudaStream_t producer, consumer;
    cudaStreamCreate(&producer);
    cudaStreamCreate(&consumer);
    cudaEvent_t prepared;
    cudaEventCreate(&prepared);
    cudaEventRecord(prepared, producer);
    prepare<<<1, 32, 0, producer>>>();
    cudaStreamWaitEvent(consumer, prepared);
    apply<<<1, 32, 0, consumer>>>(out);
    cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
    printf("%g\n", first);
}
