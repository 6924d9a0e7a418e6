// The default stream orders blocking streams, a blocking copy completes the events before it, and a poll may read a timer.
#include <cstdio>

__constant__ int offset;

__global__ void add(int* values, int first) { values[first + 2 * threadIdx.x] += offset; }

int main() {
    int *values, host[256];
    const int five = 5;
    cudaMalloc(&values, sizeof host);
    cudaMemset(values, 0, sizeof host);
    cudaMemcpyToSymbol(offset, &five, sizeof five);
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    float milliseconds = -1;
    for (int round = 0; round < 40; ++round) {
        cudaStream_t even, odd;
        cudaStreamCreate(&even);
        cudaStreamCreate(&odd);
        cudaEventRecord(start);
        add<<<1, 128, 0, even>>>(values, 0);
        add<<<1, 128, 0, odd>>>(values, 1);
        cudaEventRecord(stop);
        cudaStreamDestroy(even);
        cudaStreamDestroy(odd);
    }
    cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d %d %s\n", host[0], host[255], cudaGetErrorName(cudaEventElapsedTime(&milliseconds, start, stop)));
    cudaEventRecord(stop);
    while (cudaEventElapsedTime(&milliseconds, start, stop) == cudaErrorNotReady) {}
    printf("%d\n", milliseconds >= 0);
}
