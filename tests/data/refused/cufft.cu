// A Fourier transform by cuFFT.
#include <cstdio>
#include <cufft.h>

int main()
{
    cufftComplex *signal;
    cufftHandle plan;
    cudaMalloc(&signal, 64 * sizeof(cufftComplex));
    cudaMemset(signal, 0, 64 * sizeof(cufftComplex));
    cufftPlan1d(&plan, 64, CUFFT_C2C, 1);
    printf("%d\n", cufftExecC2C(plan, signal, signal, CUFFT_FORWARD));
    cufftDestroy(plan);
}
