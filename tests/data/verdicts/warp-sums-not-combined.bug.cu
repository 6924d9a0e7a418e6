// Mistake: The last step of a block's sum adds up three of its four warps.
// Expect: note reach no result
#include <cstdio>
#include <initializer_list>

__global__ void dot(const float* a, const float* b, float* answer) {
    __shared__ float ofWarp[4];
    float product = a[threadIdx.x] * b[threadIdx.x];
    for (int lanes = 16; lanes > 0; lanes >>= 1) product += __shfl_down_sync(0xffffffff, product, lanes);
    if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = product;
    __syncthreads();
    if (threadIdx.x == 0) *answer = ofWarp[0] + ofWarp[1] + ofWarp[2];
}

int main() {
    float values[128], answer, *a, *b, *deviceAnswer;
    for (int i = 0; i < 128; ++i) values[i] = i % 5;
    cudaMalloc(&a, sizeof values);
    cudaMalloc(&b, sizeof values);
    cudaMalloc(&deviceAnswer, sizeof answer);
    cudaMemcpy(a, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemcpy(b, values, sizeof values, cudaMemcpyHostToDevice);
    dot<<<1, 128>>>(a, b, deviceAnswer);
    cudaMemcpy(&answer, deviceAnswer, sizeof answer, cudaMemcpyDeviceToHost);
    printf("%g\n", answer);
    for (float* array : {a, b, deviceAnswer}) cudaFree(array);
}
