// One dense layer with ReLU in half precision, two values at a time.
#include <cuda_fp16.h>
#include <stdio.h>

#define IN_FEATURES 64
#define OUT_FEATURES 10

__global__ void to_half(const float2* src, half2* dst, int pairs) {
    int idx = blockIdx.x * blockDim.x + threadIdx.x;
    if (idx < pairs) dst[idx] = __float22half2_rn(src[idx]);
}

// grid: one block for each output; block: one warp
__global__ void linear_relu(const half2* weight, const half2* input, half bias, half* output, float* norm) {
    half2 acc = __hfma2(weight[blockIdx.x * 32 + threadIdx.x], input[threadIdx.x], __float2half2_rn(0.f));
    for (int offset = 16; offset > 0; offset >>= 1) acc = __hadd2_rn(acc, __shfl_down_sync(~0u, acc, offset));
    if (threadIdx.x == 0) {
        half y = __low2half(acc) + __high2half(acc) + bias;
        y = __hgt(y, __float2half(0.f)) ? y : __int2half_rn(0);
        output[blockIdx.x] = y;
        atomicAdd(norm, __half2float(y));
    }
}

int main() {
    const int count = (OUT_FEATURES + 1) * IN_FEATURES;  // the input follows the weights
    float params[count], norm = 0.f, *d_params, *d_norm;
    half output[OUT_FEATURES], *d_half, *d_output;
    for (int i = 0; i < count; i++) params[i] = (i * 29 % 41 - 20) * 0.03f;
    cudaMalloc(&d_params, sizeof(params));
    cudaMalloc(&d_half, count * sizeof(half));
    cudaMalloc(&d_output, sizeof(output));
    cudaMalloc(&d_norm, sizeof(float));
    cudaMemcpy(d_params, params, sizeof(params), cudaMemcpyHostToDevice);
    cudaMemsetAsync(d_norm, 0, sizeof(float));
    to_half<<<3, 128>>>((float2*)d_params, (half2*)d_half, count / 2);
    linear_relu<<<OUT_FEATURES, 32>>>((half2*)d_half, (half2*)(d_half + OUT_FEATURES * IN_FEATURES), __float2half(0.5f), d_output, d_norm);
    cudaMemcpy(output, d_output, sizeof(output), cudaMemcpyDeviceToHost);
    cudaMemcpy(&norm, d_norm, sizeof(float), cudaMemcpyDeviceToHost);
    for (int i = 0; i < OUT_FEATURES; i++) printf("y[%d] = %.4f\n", i, __half2float(output[i]));
    printf("L1 norm %.3f\n", norm);
    cudaFree(d_params); cudaFree(d_half); cudaFree(d_output); cudaFree(d_norm);
}
