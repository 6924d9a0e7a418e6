#include <stdio.h>

__device__ void lastWarp(volatile int *s, int t)
{
    for (int d = 32; d > 0; d /= 2) {
        int sum = s[t] + s[t + d];
        __syncwarp();
        s[t] = sum;
        __syncwarp();
    }
}

__global__ void total(const int *in, int *out)
{
    __shared__ int s[128];
    int t = threadIdx.x;
    s[t] = in[t];
    __syncthreads();
    if (t < 64) s[t] += s[t + 64];
    __syncthreads();
    if (t < 32) lastWarp(s, t);
    if (t == 0) *out = s[0];
}

int main()
{
    int host[128], sum, *in, *out;
    for (int i = 0; i < 128; i++) host[i] = i + 1;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof sum);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    total<<<1, 128>>>(in, out);
    cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
    printf("%d\n", sum);
    cudaFree(in);
    cudaFree(out);
}
