// Mistake: The spare threads return before they fill their share of the tile, which the others then add up.
// Expect: uninitialized-read
#include <cstdio>

__global__ void share_of_block(const float* in, float* out, int n) {
    __shared__ float tile[32];
    const int i = blockIdx.x * 32 + threadIdx.x;
    if (i >= n) return;
    tile[threadIdx.x] = in[i];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 32; ++k) sum += tile[k];
    out[i] = in[i] / sum;
}

int main() {
    const int n = 50;
    float values[n], *in, *out;
    for (int i = 0; i < n; ++i) values[i] = 1 + i % 3;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, sizeof values);
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    share_of_block<<<2, 32>>>(in, out, n);
    cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    printf("%f\n", values[n - 1]);
}
