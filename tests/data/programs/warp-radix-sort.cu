// Each warp sorts its own 32 keys a bit at a time, with ballots and a shared row.
#include <cstdio>
#define FULL_MASK 0xffffffff

__device__ __forceinline__ unsigned lane_id() { unsigned r; asm("mov.u32 %0, %%laneid;" : "=r"(r)); return r; }

__global__ void __launch_bounds__(96) warp_sort(unsigned* keys, int* running, int* facts) {
    __shared__ unsigned rows[3][32];
    const unsigned lane = lane_id(), warp = threadIdx.x / warpSize, below = (1u << lane) - 1;
    unsigned key = keys[threadIdx.x];
    for (int bit = 0; bit < 6; ++bit) {
        const bool one = key >> bit & 1;
        const unsigned ones = __ballot_sync(FULL_MASK, one);
        rows[warp][one ? __popc(~ones) + __popc(ones & below) : __popc(~ones & below)] = key;
        __syncwarp();
        key = rows[warp][lane];
        __syncwarp();
    }
    keys[threadIdx.x] = key;

    int sum = key;
    for (int d = 1; d < 32; d *= 2) {
        const int left = __shfl_up_sync(FULL_MASK, sum, d);
        if (lane >= d) sum += left;
    }
    running[threadIdx.x] = sum;

    const bool leads = __ffs(__match_any_sync(FULL_MASK, key)) - 1 == lane;
    const int sorted = __all_sync(FULL_MASK, key <= __shfl_down_sync(FULL_MASK, key, 1));
    const int distinct = __syncthreads_count(leads), all_sorted = __syncthreads_and(sorted), any_zero = __syncthreads_or(key == 0);
    if (threadIdx.x == 0) { facts[0] = distinct; facts[1] = all_sorted != 0; facts[2] = any_zero != 0; }
}

int main() {
    unsigned h_keys[96], *d_keys;
    int h_running[96], h_facts[3], *d_running, *d_facts;
    for (int i = 0; i < 96; ++i) h_keys[i] = (i * i * 5 + i / 3) % 61;
    cudaMalloc(&d_keys, sizeof h_keys); cudaMalloc(&d_running, sizeof h_running); cudaMalloc(&d_facts, sizeof h_facts);
    cudaMemcpy(d_keys, h_keys, sizeof h_keys, cudaMemcpyHostToDevice);
    warp_sort<<<1, 96>>>(d_keys, d_running, d_facts);
    cudaMemcpy(h_keys, d_keys, sizeof h_keys, cudaMemcpyDeviceToHost);
    cudaMemcpy(h_running, d_running, sizeof h_running, cudaMemcpyDeviceToHost);
    cudaMemcpy(h_facts, d_facts, sizeof h_facts, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 96; ++i) { printf("%u ", h_keys[i]); if (i % 32 == 31) printf("= %d\n", h_running[i]); }
    printf("distinct %d, sorted %d, has zero %d\n", h_facts[0], h_facts[1], h_facts[2]);
    cudaFree(d_keys); cudaFree(d_running); cudaFree(d_facts);
}
