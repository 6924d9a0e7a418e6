#include <stdio.h>

struct Series { int count; int *values; };

__global__ void doubleAll(Series *s)
{
    if (threadIdx.x < s->count) s->values[threadIdx.x] *= 2;
}

int main()
{
    int values[6] = {3, 1, 4, 1, 5, 9}, *d_values;
    cudaMalloc(&d_values, sizeof values);
    cudaMemcpy(d_values, values, sizeof values, cudaMemcpyHostToDevice);
    Series series = {6, d_values}, *d_series;
    cudaMalloc(&d_series, sizeof series);
    cudaMemcpy(d_series, &series, sizeof series, cudaMemcpyHostToDevice);
    doubleAll<<<1, 32>>>(d_series);
    cudaMemcpy(values, d_values, sizeof values, cudaMemcpyDeviceToHost);
    printf("%d %d\n", values[0], values[5]);
    cudaFree(d_series);
    cudaFree(d_values);
}
