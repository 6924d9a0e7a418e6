// Harmonic numbers. The device functions, a kernel and a variable are in another file: needs -rdc=true.
#include <stdio.h>
#include "fraction.h"

__global__ void harmonic(const Fraction *terms, Fraction *sums)
{
    Fraction sum = terms[0];
    for (int k = 1; k <= threadIdx.x; k++) sum = sum + terms[k];
    sums[threadIdx.x] = sum;
}

int main()
{
    const int n = 12;
    Fraction host[n], *terms, *sums;
    int count;
    cudaMalloc(&terms, sizeof host);
    cudaMalloc(&sums, sizeof host);
    unitFractions<<<1, n>>>(terms);
    harmonic<<<1, n>>>(terms, sums);
    cudaMemcpy(host, sums, sizeof host, cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(&count, made, sizeof count);
    for (int i = 0; i < n; i++) printf("H(%d) = %d/%d\n", i + 1, host[i].top, host[i].bottom);
    Fraction next = host[n - 1] + Fraction(1, n + 1);
    printf("%d fractions made on the device; the host adds H(13) = %d/%d\n", count, next.top, next.bottom);
    cudaFree(terms);
    cudaFree(sums);
}
