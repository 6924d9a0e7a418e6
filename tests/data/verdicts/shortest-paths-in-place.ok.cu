// Floyd and Warshall's algorithm in place. In round k, row k and column k get the values that they already have.
#include <cstdio>

#define N 12

__global__ void relax(int* dist, int k) {
    int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N && j < N) dist[i * N + j] = min(dist[i * N + j], dist[i * N + k] + dist[k * N + j]);
}

int main() {
    int dist[N][N], *d;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) dist[i][j] = i == j ? 0 : j == (i + 1) % N ? 2 : j == (i * 5) % N ? 3 : 1000;
    cudaMalloc(&d, sizeof dist);
    cudaMemcpy(d, dist, sizeof dist, cudaMemcpyHostToDevice);
    for (int k = 0; k < N; k++) relax<<<dim3(2, 2), dim3(8, 8)>>>(d, k);
    cudaMemcpy(dist, d, sizeof dist, cudaMemcpyDeviceToHost);
    for (int j = 0; j < N; j++) printf("%d ", dist[1][j]);
    printf("\n");
}
