#include <stdio.h>

const int ROWS = 16, COLS = 6;

__global__ void firstFour(const float *table, float *sums)
{
    const float *row = table + threadIdx.x * COLS;
    float4 v = make_float4(row[0], row[1], row[2], row[3]);
    sums[threadIdx.x] = v.x + v.y + v.z + v.w;
}

int main()
{
    float host[ROWS * COLS], *table, *sums;
    for (int i = 0; i < ROWS * COLS; i++) host[i] = i;
    cudaMalloc(&table, sizeof host);
    cudaMalloc(&sums, ROWS * sizeof(float));
    cudaMemcpy(table, host, sizeof host, cudaMemcpyHostToDevice);
    firstFour<<<1, ROWS>>>(table, sums);
    cudaMemcpy(host, sums, ROWS * sizeof(float), cudaMemcpyDeviceToHost);
    printf("%g %g\n", host[0], host[ROWS - 1]);
    cudaFree(table);
    cudaFree(sums);
}
