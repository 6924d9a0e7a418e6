/* Lab 5: steady heat in a square plate, Jacobi iteration until the change is small. */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define N 24
#define AT(i, j) ((i) * N + (j))
#define CUDA_CALL(x) do { cudaError_t e_ = (x); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(EXIT_FAILURE); } } while (0)

__global__ void relax(const double *u, double *v, int *busy, double tol)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= N || j >= N) return;
    if (i == 0 || j == 0 || i == N - 1 || j == N - 1) {
        v[AT(i, j)] = u[AT(i, j)];
        return;
    }
    double t = 0.25 * (u[AT(i - 1, j)] + u[AT(i + 1, j)] + u[AT(i, j - 1)] + u[AT(i, j + 1)]);
    v[AT(i, j)] = t;
    if (fabs(t - u[AT(i, j)]) > tol) atomicAdd(busy, 1);
}

int main(void)
{
    double *plate = (double *)calloc(N * N, sizeof(double)), *d_u, *d_v, *tmp;
    int *d_busy, busy, sweeps = 0, j;
    dim3 threads(16, 8), blocks((N + 15) / 16, (N + 7) / 8);
    for (j = 0; j < N; j++) plate[AT(0, j)] = 100.0;

    CUDA_CALL(cudaMalloc((void **)&d_u, N * N * sizeof(double)));
    CUDA_CALL(cudaMalloc((void **)&d_v, N * N * sizeof(double)));
    CUDA_CALL(cudaMalloc((void **)&d_busy, sizeof(int)));
    CUDA_CALL(cudaMemcpy(d_u, plate, N * N * sizeof(double), cudaMemcpyHostToDevice));
    do {
        CUDA_CALL(cudaMemset(d_busy, 0, sizeof(int)));
        relax<<<blocks, threads>>>(d_u, d_v, d_busy, 0.05);
        CUDA_CALL(cudaGetLastError());
        CUDA_CALL(cudaMemcpy(&busy, d_busy, sizeof(int), cudaMemcpyDeviceToHost));
        tmp = d_u; d_u = d_v; d_v = tmp;
        if (++sweeps % 50 == 0) printf("sweep %4d: %d cells still moving\n", sweeps, busy);
    } while (busy);
    CUDA_CALL(cudaMemcpy(plate, d_u, N * N * sizeof(double), cudaMemcpyDeviceToHost));
    printf("settled after %d sweeps\n", sweeps);
    for (j = 0; j < N; j += 4) printf("row %2d: %9.5f\n", j, plate[AT(j, N / 2)]);
    cudaFree(d_u); cudaFree(d_v); cudaFree(d_busy);
    free(plate);
    return 0;
}
