// A sum in one launch: the block that finishes last adds up the partial sums.
#include <stdio.h>

#define THREADS 64

__device__ unsigned int ticketsTaken = 0;

__device__ long long blockSum(long long mine)
{
    __shared__ long long s[THREADS];
    s[threadIdx.x] = mine;
    for (int half = THREADS / 2; half; half >>= 1) {
        __syncthreads();
        if (threadIdx.x < half) s[threadIdx.x] += s[threadIdx.x + half];
    }
    __syncthreads();
    long long all = s[0];
    __syncthreads();
    return all;
}

__global__ void sumOnce(const int *in, int n, volatile long long *partial, long long *total)
{
    __shared__ bool amLast;
    long long mine = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) mine += (long long)in[i] * in[i];
    mine = blockSum(mine);
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = mine;
        __threadfence();
        amLast = atomicInc(&ticketsTaken, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (amLast) {
        mine = blockSum(threadIdx.x < gridDim.x ? partial[threadIdx.x] : 0);
        if (threadIdx.x == 0) *total = mine;
    }
}

int main()
{
    const int n = 6000, blocks = 12;
    static int h[n];
    int *in;
    long long *partial, *total, answer;
    for (int i = 0; i < n; i++) h[i] = i * 11;
    cudaMalloc(&in, sizeof h);
    cudaMalloc(&partial, blocks * sizeof(long long));
    cudaMalloc(&total, sizeof(long long));
    cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
    for (int count = n / 2; count <= n; count *= 2) {
        sumOnce<<<blocks, THREADS>>>(in, count, partial, total);
        cudaMemcpy(&answer, total, sizeof answer, cudaMemcpyDeviceToHost);
        printf("%d squares add up to %lld\n", count, answer);
    }
    cudaFree(in);
    cudaFree(partial);
    cudaFree(total);
}
