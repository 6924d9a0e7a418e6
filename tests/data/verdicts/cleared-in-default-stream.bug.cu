// Mistake: cudaMemset in the default stream does not come before a kernel in a non-blocking stream.
// Expect: stream-race cudaStreamNonBlocking
#include <cstdio>

__global__ void tally(int* count) { atomicAdd(count, 1); }

int main() {
    int *count, host;
    cudaMalloc(&count, sizeof(int));
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMemset(count, 0, sizeof(int));
    tally<<<2, 32, 0, stream>>>(count);
    cudaMemcpyAsync(&host, count, sizeof host, cudaMemcpyDeviceToHost, stream);
    printf("%d\n", host);
}
