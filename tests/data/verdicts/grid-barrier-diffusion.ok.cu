// Heat spreads along a rod for several steps in one launch. The blocks meet at a barrier made of a counter.
#include <cstdio>

constexpr int blocks = 6, threads = 32, cells = blocks * threads, steps = 5;

__device__ unsigned arrivals;

__device__ void meet(unsigned round) {
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(&arrivals, 1);
        while (*(volatile unsigned*)&arrivals < round * gridDim.x) {}
        __threadfence();
    }
    __syncthreads();
}

__global__ void diffuse(int* now, int* next) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    now[i] = i % 32 == 0 ? 4096 : 0;
    for (int step = 1; step <= steps; ++step) {
        meet(step);
        next[i] = (now[(i + cells - 1) % cells] + 2 * now[i] + now[(i + 1) % cells]) / 4;
        int* const old = now;
        now = next;
        next = old;
    }
}

int main() {
    int *a, *b, rod[cells];
    cudaMalloc(&a, sizeof rod);
    cudaMalloc(&b, sizeof rod);
    diffuse<<<blocks, threads>>>(a, b);
    cudaMemcpy(rod, b, sizeof rod, cudaMemcpyDeviceToHost);
    printf("%d %d %d %d\n", rod[0], rod[31], rod[62], rod[cells - 3]);
}
