// Each block waits for the block after it, and adds that block's running total to its own.
#include <cstdio>
#include <cuda/atomic>

struct Tile {
    int total;
    int ready;
};

__global__ void suffix_sums(const int* values, Tile* tiles, int* sums) {
    __shared__ int own;
    if (threadIdx.x == 0) own = 0;
    __syncthreads();
    atomicAdd(&own, values[blockIdx.x * blockDim.x + threadIdx.x]);
    __syncthreads();
    if (threadIdx.x != 0) return;
    int total = own;
    if (blockIdx.x + 1 < gridDim.x) {
        cuda::atomic_ref<int, cuda::thread_scope_device> theirs(tiles[blockIdx.x + 1].ready);
        while (theirs.load(cuda::memory_order_acquire) == 0) {}
        total += tiles[blockIdx.x + 1].total;
    }
    sums[blockIdx.x] = tiles[blockIdx.x].total = total;
    cuda::atomic_ref<int, cuda::thread_scope_device>(tiles[blockIdx.x].ready).store(1, cuda::memory_order_release);
}

int main() {
    const int blocks = 12, threads = 16;
    int *values, *sums;
    Tile* tiles;
    cudaMallocManaged(&values, blocks * threads * sizeof(int));
    cudaMallocManaged(&sums, blocks * sizeof(int));
    cudaMalloc(&tiles, blocks * sizeof(Tile));
    cudaMemset(tiles, 0, blocks * sizeof(Tile));
    for (int i = 0; i < blocks * threads; ++i) values[i] = i % 7;
    suffix_sums<<<blocks, threads>>>(values, tiles, sums);
    cudaDeviceSynchronize();
    for (int block = 0; block < blocks; ++block) printf("%d ", sums[block]);
    printf("\n");
}
