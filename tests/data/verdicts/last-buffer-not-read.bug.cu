// Mistake: After an even number of swaps the host copies the buffer of the step before the last.
// Expect: note Nothing reads what this launch writes
#include <cstdio>
#include <utility>

__global__ void step(const int* from, int* to) { to[threadIdx.x] = from[(threadIdx.x + 1) % 64] + 1; }

int main() {
    int *current, *next, host[64];
    cudaMalloc(&current, sizeof host);
    cudaMalloc(&next, sizeof host);
    cudaMemset(current, 0, sizeof host);
    for (int k = 0; k < 4; ++k) {
        step<<<1, 64>>>(current, next);
        std::swap(current, next);
    }
    cudaMemcpy(host, next, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d\n", host[0]);
}
