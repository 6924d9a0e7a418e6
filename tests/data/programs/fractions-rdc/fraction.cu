#include "fraction.h"

__device__ int made = 0;

static __host__ __device__ int gcd(int a, int b)
{
    while (b) { int r = a % b; a = b; b = r; }
    return a;
}

__host__ __device__ Fraction::Fraction(int t, int b) : top(t / gcd(t, b)), bottom(b / gcd(t, b))
{
#ifdef __CUDA_ARCH__
    atomicAdd(&made, 1);
#endif
}

__host__ __device__ Fraction Fraction::operator+(const Fraction &o) const
{
    return Fraction(top * o.bottom + o.top * bottom, bottom * o.bottom);
}

__global__ void unitFractions(Fraction *out) { out[threadIdx.x] = Fraction(1, threadIdx.x + 1); }
