// A function of cuBLAS that Gridlens does not compute.
#include <cstdio>
#include <cublas_v2.h>

int main()
{
    float host[4] = {1, 2, 3, 4}, *x;
    int largest;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cudaMalloc(&x, sizeof host);
    cublasSetVector(4, sizeof(float), host, 1, x, 1);
    cublasIsamax(handle, 4, x, 1, &largest);
    printf("%d\n", largest);
    cublasDestroy(handle);
}
