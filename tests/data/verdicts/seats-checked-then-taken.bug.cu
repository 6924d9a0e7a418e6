// Mistake: Buyers check that a seat is left and then take one, so more seats are sold than there are.
// Expect: read-write-race
#include <cstdio>

__global__ void buy(int* seats_left, int* got_one) {
    const int buyer = blockIdx.x * blockDim.x + threadIdx.x;
    got_one[buyer] = 0;
    if (*seats_left > 0) {
        atomicSub(seats_left, 1);
        got_one[buyer] = 1;
    }
}

int main() {
    int *seats_left, *got_one, sold = 0;
    cudaMallocManaged(&seats_left, sizeof(int));
    cudaMallocManaged(&got_one, 128 * sizeof(int));
    *seats_left = 40;
    buy<<<2, 64>>>(seats_left, got_one);
    cudaDeviceSynchronize();
    for (int buyer = 0; buyer < 128; ++buyer) sold += got_one[buyer];
    printf("sold %d\n", sold);
}
