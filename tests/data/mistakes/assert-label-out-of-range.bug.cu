#include <stdio.h>
#include <assert.h>

#define CLASSES 4

__global__ void countLabels(const int *labels, int *counts)
{
    int label = labels[threadIdx.x];
    assert(label >= 0 && label < CLASSES);
    atomicAdd(&counts[label], 1);
}

int main()
{
    int labels[10], counts[CLASSES] = {0}, *d_labels, *d_counts;
    for (int i = 0; i < 10; i++) labels[i] = i % CLASSES + 1;
    cudaMalloc(&d_labels, sizeof labels);
    cudaMalloc(&d_counts, sizeof counts);
    cudaMemcpy(d_labels, labels, sizeof labels, cudaMemcpyHostToDevice);
    cudaMemset(d_counts, 0, sizeof counts);
    countLabels<<<1, 10>>>(d_labels, d_counts);
    cudaMemcpy(counts, d_counts, sizeof counts, cudaMemcpyDeviceToHost);
    printf("%d %d %d %d\n", counts[0], counts[1], counts[2], counts[3]);
    cudaFree(d_labels);
    cudaFree(d_counts);
}
