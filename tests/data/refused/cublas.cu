// A dot product by cuBLAS.
#include <cstdio>
#include <cublas_v2.h>

int main()
{
    float host[4] = {1, 2, 3, 4}, *x, dot;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cudaMalloc(&x, sizeof host);
    cublasSetVector(4, sizeof(float), host, 1, x, 1);
    cublasSdot(handle, 4, x, 1, x, 1, &dot);
    printf("%g\n", dot);
    cublasDestroy(handle);
}
