// While a kernel runs, the host reads its inputs, fills the next batch, and works on the half that the kernel leaves.
#include <cstdio>

__managed__ int scale = 3, checked;

__global__ void multiply(const int* in, int* out, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = in[i] * scale;
}

int main() {
    const int count = 1000, half = 500;
    int *in, *out;
    cudaMallocManaged(&in, count * sizeof(int));
    cudaMallocManaged(&out, count * sizeof(int));
    for (int i = 0; i < half; ++i) in[i] = i;
    multiply<<<4, 128>>>(in, out, half);
    for (int i = half; i < count; ++i) in[i] = in[i - half] + half;
    for (int i = half; i < count; ++i) out[i] = in[i] * scale;
    checked = 0;
    cudaFree(in);
    for (int i = 0; i < count; ++i) checked += out[i] == 3 * i;
    printf("%d\n", checked);
}
