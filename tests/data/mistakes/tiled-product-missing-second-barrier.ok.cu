#include <stdio.h>

#define N 32
#define T 8

__global__ void product(const float *A, const float *B, float *C)
{
    __shared__ float As[T][T];
    __shared__ float Bs[T][T];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * T + ty, col = blockIdx.x * T + tx;
    float sum = 0;
    for (int phase = 0; phase < N / T; phase++) {
        As[ty][tx] = A[row * N + phase * T + tx];
        Bs[ty][tx] = B[(phase * T + ty) * N + col];
        __syncthreads();
        for (int k = 0; k < T; k++) sum += As[ty][k] * Bs[k][tx];
        __syncthreads();
    }
    C[row * N + col] = sum;
}

int main()
{
    static float host[N * N];
    float *A, *B, *C;
    cudaMalloc(&A, sizeof host);
    cudaMalloc(&B, sizeof host);
    cudaMalloc(&C, sizeof host);
    for (int i = 0; i < N * N; i++) host[i] = i % 7;
    cudaMemcpy(A, host, sizeof host, cudaMemcpyHostToDevice);
    for (int i = 0; i < N * N; i++) host[i] = i % 5;
    cudaMemcpy(B, host, sizeof host, cudaMemcpyHostToDevice);
    product<<<dim3(N / T, N / T), dim3(T, T)>>>(A, B, C);
    cudaMemcpy(host, C, sizeof host, cudaMemcpyDeviceToHost);
    printf("%g %g\n", host[0], host[N * N - 1]);
    cudaFree(A); cudaFree(B); cudaFree(C);
}
