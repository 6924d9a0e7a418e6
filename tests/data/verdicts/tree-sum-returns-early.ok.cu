// At each step of a tree sum, the threads that have no more work return.
#include <cstdio>

__global__ void block_totals(int* totals) {
    __shared__ int part[128];
    const unsigned t = threadIdx.x;
    part[t] = t + 1000 * blockIdx.x;
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t >= half) return;
        part[t] += part[t + half];
    }
    totals[blockIdx.x] = part[0];
}

int main() {
    int totals[3], *on_device;
    cudaMalloc(&on_device, sizeof totals);
    block_totals<<<3, 128>>>(on_device);
    cudaMemcpy(totals, on_device, sizeof totals, cudaMemcpyDeviceToHost);
    printf("%d %d %d\n", totals[0], totals[1], totals[2]);
}
