// Two pinned staging buffers take turns. An event guards each, and is waited for before its first record.
#include <cstdio>
#include <cstring>

__global__ void accumulate(const short* frame, long long* sums, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) sums[i] += frame[i];
}

int main() {
    constexpr int count = 600, frames = 7;
    short *staging[2], *frame[2];
    cudaEvent_t uploaded[2], consumed[2];
    cudaStream_t upload, compute;
    cudaStreamCreateWithFlags(&upload, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking);
    for (int k = 0; k < 2; ++k) {
        cudaMallocHost(&staging[k], count * sizeof(short));
        cudaMalloc(&frame[k], count * sizeof(short));
        cudaEventCreateWithFlags(&uploaded[k], cudaEventDisableTiming);
        cudaEventCreateWithFlags(&consumed[k], cudaEventDisableTiming);
    }
    long long *sums, result[count];
    cudaMalloc(&sums, sizeof result);
    cudaMemsetAsync(sums, 0, sizeof result, compute);
    for (int f = 0; f < frames; ++f) {
        const int k = f % 2;
        cudaEventSynchronize(uploaded[k]);
        memset(staging[k], 0, count * sizeof(short));
        for (int i = f; i < count; i += 3) staging[k][i] = f + 1;
        cudaStreamWaitEvent(upload, consumed[k]);
        cudaMemcpyAsync(frame[k], staging[k], count * sizeof(short), cudaMemcpyHostToDevice, upload);
        cudaEventRecord(uploaded[k], upload);
        cudaStreamWaitEvent(compute, uploaded[k]);
        accumulate<<<5, 128, 0, compute>>>(frame[k], sums, count);
        cudaEventRecord(consumed[k], compute);
    }
    cudaMemcpyAsync(result, sums, sizeof result, cudaMemcpyDeviceToHost, compute);
    cudaStreamSynchronize(compute);
    printf("%lld %lld %lld\n", result[0], result[7], result[count - 1]);
}
