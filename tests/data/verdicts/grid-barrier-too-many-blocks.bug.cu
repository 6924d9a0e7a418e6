// Mistake: 400 blocks of 1,024 threads meet at a hand-made barrier, but no GPU holds them all at once.
// Expect: no-progress resident together
#include <cstdio>

__global__ void rotate(int* ids, int* out, unsigned* arrivals) {
    if (threadIdx.x == 0) {
        ids[blockIdx.x] = blockIdx.x;
        __threadfence();
        atomicAdd(arrivals, 1);
        for (int tries = 0; tries < 200000 && atomicAdd(arrivals, 0) < gridDim.x; ++tries) {}
        __threadfence();
    }
    __syncthreads();
    if (threadIdx.x == 1) out[blockIdx.x] = ids[(blockIdx.x + 1) % gridDim.x];
}

int main() {
    const int blocks = 400;
    int *ids, *out, first = 0;
    unsigned* arrivals;
    cudaMalloc(&ids, blocks * sizeof(int));
    cudaMalloc(&out, blocks * sizeof(int));
    cudaMalloc(&arrivals, sizeof(unsigned));
    cudaMemset(ids, 0, blocks * sizeof(int));
    cudaMemset(arrivals, 0, sizeof(unsigned));
    rotate<<<blocks, 1024>>>(ids, out, arrivals);
    cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
    printf("%d\n", first);
}
