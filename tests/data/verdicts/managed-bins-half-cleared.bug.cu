// Mistake: memset clears as many bytes of a managed histogram as it has bins.
// Expect: uninitialized-read bins
#include <cstdio>
#include <cstring>

__global__ void count(unsigned* bins) { atomicAdd(&bins[threadIdx.x % 16], 1); }

int main() {
    unsigned* bins;
    cudaMallocManaged(&bins, 16 * sizeof(unsigned));
    memset(bins, 0, 16);
    count<<<2, 64>>>(bins);
    cudaDeviceSynchronize();
    for (int bin = 0; bin < 16; ++bin) printf("%u\n", bins[bin]);
}
