// Mistake: The host function that prints the result is queued in another stream than the copy that brings it.
// Expect: stream-race A host function reads `result`
#include <cstdio>

__global__ void answer(int* value) { *value = 42; }

void CUDART_CB show(cudaStream_t, cudaError_t, void* data) { printf("%d\n", *static_cast<int*>(data)); }

int main() {
    int *result, *device;
    cudaMallocHost(&result, sizeof(int));
    cudaMalloc(&device, sizeof(int));
    cudaStream_t work, reports;
    cudaStreamCreate(&work);
    cudaStreamCreate(&reports);
    answer<<<1, 1, 0, work>>>(device);
    cudaMemcpyAsync(result, device, sizeof(int), cudaMemcpyDeviceToHost, work);
    cudaStreamAddCallback(reports, show, result, 0);
    cudaDeviceSynchronize();
}
