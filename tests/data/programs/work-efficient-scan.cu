// Exclusive prefix sum in three phases: scan each section, scan the section totals, add them back.
#include <stdio.h>

#define SECTION_SIZE 128
#define PAD(i) ((i) + ((i) >> 5))

__global__ void scan_kernel(int *X, int *Y, int *S, unsigned int N) {
    extern __shared__ int XY[];
    unsigned int t = threadIdx.x, start = blockIdx.x * SECTION_SIZE;
    for (unsigned int k = t; k < SECTION_SIZE; k += blockDim.x)
        XY[PAD(k)] = start + k < N ? X[start + k] : 0;
    for (unsigned int stride = 1; stride < SECTION_SIZE; stride *= 2) {
        __syncthreads();
        unsigned int index = (t + 1) * 2 * stride - 1;
        if (index < SECTION_SIZE) XY[PAD(index)] += XY[PAD(index - stride)];
    }
    if (t == 0) {
        if (S != NULL) S[blockIdx.x] = XY[PAD(SECTION_SIZE - 1)];
        XY[PAD(SECTION_SIZE - 1)] = 0;
    }
    for (unsigned int stride = SECTION_SIZE / 2; stride > 0; stride /= 2) {
        __syncthreads();
        unsigned int index = (t + 1) * 2 * stride - 1;
        if (index < SECTION_SIZE) {
            int left = XY[PAD(index - stride)];
            XY[PAD(index - stride)] = XY[PAD(index)];
            XY[PAD(index)] += left;
        }
    }
    __syncthreads();
    for (unsigned int k = t; k < SECTION_SIZE; k += blockDim.x)
        if (start + k < N) Y[start + k] = XY[PAD(k)];
}

__global__ void add_kernel(int *Y, int *S, unsigned int N) {
    unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) Y[i] += S[blockIdx.x];
}

void scan(int *X_h, int *Y_h, unsigned int N) {
    int *X_d, *Y_d, *S_d;
    unsigned int sections = ceil(N / (float)SECTION_SIZE);
    size_t shared = PAD(SECTION_SIZE) * sizeof(int);
    cudaMalloc((void **)&X_d, N * sizeof(int));
    cudaMalloc((void **)&Y_d, N * sizeof(int));
    cudaMalloc((void **)&S_d, sections * sizeof(int));
    cudaMemcpy(X_d, X_h, N * sizeof(int), cudaMemcpyHostToDevice);
    scan_kernel<<<sections, SECTION_SIZE / 2, shared>>>(X_d, Y_d, S_d, N);
    scan_kernel<<<1, SECTION_SIZE / 2, shared>>>(S_d, S_d, NULL, sections);
    add_kernel<<<sections, SECTION_SIZE>>>(Y_d, S_d, N);
    cudaMemcpy(Y_h, Y_d, N * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(X_d); cudaFree(Y_d); cudaFree(S_d);
}

int main() {
    const unsigned int N = 5000;
    static int X[N], Y[N];
    for (unsigned int i = 0; i < N; i++) X[i] = (int)(i * 37 % 23) - 9;
    scan(X, Y, N);
    int running = 0, wrong = 0;
    for (unsigned int i = 0; i < N; running += X[i++]) wrong += Y[i] != running;
    printf("Y[1] = %d, Y[128] = %d, Y[%u] = %d\n", Y[1], Y[128], N - 1, Y[N - 1]);
    printf(wrong ? "Test FAILED\n" : "Test PASSED\n");
}
