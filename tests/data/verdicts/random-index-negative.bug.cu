// Mistake: A random number generator multiplies ints, so its remainder can be negative.
// Expect: out-of-bounds overflow
#include <cstdio>

__device__ int nextRandom(int seed) { return seed * 1103515245 + 12345; }

__global__ void sample(const int* deck, int* hand, int cards) { hand[threadIdx.x] = deck[nextRandom(threadIdx.x) % cards]; }

int main() {
    int hand[8], *deck, *deviceHand;
    cudaMalloc(&deck, 52 * sizeof(int));
    cudaMalloc(&deviceHand, sizeof hand);
    cudaMemset(deck, 0, 52 * sizeof(int));
    sample<<<1, 8>>>(deck, deviceHand, 52);
    cudaMemcpy(hand, deviceHand, sizeof hand, cudaMemcpyDeviceToHost);
    printf("%d\n", hand[0]);
    cudaFree(deck);
    cudaFree(deviceHand);
}
