// The host waits three ways without a synchronising call: on a volatile flag, on an event and on a stream.
#include <cstdio>
#include <numeric>

__global__ void squares(int* out, volatile int* ready) {
    out[threadIdx.x] = threadIdx.x * threadIdx.x;
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0) *ready = 1;
}

__global__ void negate(int* out) { out[threadIdx.x] = -out[threadIdx.x]; }

int total(const int* values) { return std::accumulate(values, values + 64, 0); }

int main() {
    int *out, *other, *flag;
    cudaHostAlloc(&out, 64 * sizeof(int), cudaHostAllocMapped);
    cudaHostAlloc(&other, 64 * sizeof(int), cudaHostAllocMapped);
    cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped);
    std::iota(other, other + 64, 0);
    volatile int* const ready = flag;
    *ready = 0;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    squares<<<1, 64, 0, stream>>>(out, ready);
    printf("meanwhile %d\n", total(other));
    for (;;) {
        if (*ready != 0) break;
    }
    printf("flag %d\n", total(out));

    cudaEvent_t done;
    cudaEventCreate(&done);
    negate<<<1, 64, 0, stream>>>(out);
    cudaEventRecord(done, stream);
    cudaError_t state;
    do {
        state = cudaEventQuery(done);
    } while (state == cudaErrorNotReady);
    printf("event %d\n", total(out));

    negate<<<1, 64, 0, stream>>>(out);
    if (cudaStreamQuery(stream) != cudaSuccess) cudaStreamSynchronize(stream);
    printf("stream %d, %s\n", total(out), cudaGetErrorName(cudaGetLastError()));
}
