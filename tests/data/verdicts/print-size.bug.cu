// Mistake: A kernel prints a size_t with %zu, which its printf does not have.
// Expect: invalid-printf %zu
#include <cstdio>

__global__ void report(size_t count) { printf("block %u has %zu items\n", blockIdx.x, count); }

int main() {
    report<<<1, 1>>>(12);
    cudaDeviceSynchronize();
}
