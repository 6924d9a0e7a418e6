#include <stdio.h>

const int ROWS = 20, COLS = 30;

__global__ void rowTotals(const int *m, int *totals)
{
    int sum = 0;
    for (int c = 0; c < COLS; c++) sum += m[threadIdx.x * COLS + c];
    totals[threadIdx.x] = sum;
}

int main()
{
    static int host[ROWS * COLS];
    int *m, *totals;
    size_t size = sizeof host;
    for (int i = 0; i < ROWS * COLS; i++) host[i] = i;
    cudaMalloc(&m, size);
    cudaMalloc(&totals, ROWS * sizeof(int));
    cudaMemcpy(m, host, size, cudaMemcpyHostToDevice);
    rowTotals<<<1, ROWS>>>(m, totals);
    cudaMemcpy(host, totals, size, cudaMemcpyDeviceToHost);
    printf("%d %d\n", host[0], host[ROWS - 1]);
    cudaFree(m);
    cudaFree(totals);
}
