// Pi by darts, in 64-bit integers, with the whole family of atomics keeping score.
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

typedef unsigned long long u64;

struct Score { u64 hits, largest, mixed; long long lowest; unsigned any, all; int left, fewest_zeros; };

__device__ u64 next(u64 *s)
{
    *s ^= *s << 13; *s ^= *s >> 7; *s ^= *s << 17;
    return *s;
}

__global__ void darts(Score *score, u64 seed, int throws)
{
    u64 s = seed * (2ull * (blockIdx.x * blockDim.x + threadIdx.x) + 1), hits = 0;
    for (int t = 0; t < throws; t++) {
        u64 x = next(&s), y = next(&s);
        hits += __umul64hi(x, x) / 2 + __umul64hi(y, y) / 2 < 1ull << 63;
    }
    atomicAdd(&score->hits, hits);
    atomicMax(&score->largest, s);
    atomicXor(&score->mixed, __brevll(s));
    atomicMin(&score->lowest, (long long)s / 1000);
    atomicOr(&score->any, 1u << hits % 32);
    atomicAnd(&score->all, ~(1u << __popcll(s) % 32));
    atomicSub(&score->left, throws);
    atomicMin(&score->fewest_zeros, __clzll(hits));
}

int main(int argc, char *argv[])
{
    int throws = 1;
    for (int opt; (opt = getopt(argc, argv, "n:")) != -1;)
        if (opt == 'n') throws = atoi(optarg);
    const int total = 8 * 128 * throws;
    Score h = {0, 0, 0, LLONG_MAX, 0, ~0u, total, 64}, *d;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, &h, sizeof h, cudaMemcpyHostToDevice);
    darts<<<8, 128>>>(d, 0x9e3779b97f4a7c15ull, throws);
    cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("%llu of %d: pi is about %.4f\n", h.hits, total, 4.0 * h.hits / total);
    printf("%016llx %016llx %lld %08x %08x %d %d\n", h.largest, h.mixed, h.lowest, h.any, h.all, h.left, h.fewest_zeros);
    cudaFree(d);
}
