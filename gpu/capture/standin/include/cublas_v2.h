// The part of cuBLAS with which courses check their own kernels. A name that is not here is refused.
// NOLINTBEGIN(modernize-use-using, performance-enum-size, bugprone-reserved-identifier): C includes this too
#pragma once

#include <cuda_runtime_api.h>
#include <library_types.h>

// Programs rely on the real header for these. The stand-in runtime needs only a name.
#ifdef GRIDLENS_STANDIN
struct __half;
#elif defined(__cplusplus)
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

// Headers such as helper_cuda.h look for these.
#define CUBLAS_V2_H_
#define CUBLAS_API_H_
#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 130000

typedef struct cublasContext* cublasHandle_t;
typedef cudaDataType cublasDataType_t;

typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16
} cublasStatus_t;

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;

typedef enum {
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_TENSOR_OP_MATH = 1,
    CUBLAS_PEDANTIC_MATH = 2,
    CUBLAS_TF32_TENSOR_OP_MATH = 3,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;

typedef enum {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32I_PEDANTIC = 73,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;

typedef enum {
    CUBLAS_GEMM_DEFAULT = -1,
    CUBLAS_GEMM_DFALT = -1,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99
} cublasGemmAlgo_t;

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasGetVersion(cublasHandle_t handle, int* version);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode);
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

cublasStatus_t cublasSetVector(int n, int size, const void* x, int incx, void* y, int incy);
cublasStatus_t cublasGetVector(int n, int size, const void* x, int incx, void* y, int incy);
cublasStatus_t cublasSetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream);
cublasStatus_t cublasGetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream);
cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb);
cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb);
cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream);
cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GRIDLENS_BLAS_PRODUCTS(LETTER, T)                                                                              \
    cublasStatus_t cublas##LETTER##gemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,     \
                                        int m, int n, int k, const T* alpha, const T* a, int lda, const T* b, int ldb, \
                                        const T* beta, T* c, int ldc);                                                 \
    cublasStatus_t cublas##LETTER##gemmStridedBatched(                                                                 \
        cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,                \
        const T* alpha, const T* a, int lda, long long stride_a, const T* b, int ldb, long long stride_b,              \
        const T* beta, T* c, int ldc, long long stride_c, int batches);

#define GRIDLENS_BLAS_OTHERS(LETTER, T)                                                                               \
    cublasStatus_t cublas##LETTER##geam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,    \
                                        int m, int n, const T* alpha, const T* a, int lda, const T* beta, const T* b, \
                                        int ldb, T* c, int ldc);                                                      \
    cublasStatus_t cublas##LETTER##gemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T* alpha, \
                                        const T* a, int lda, const T* x, int incx, const T* beta, T* y, int incy);    \
    cublasStatus_t cublas##LETTER##axpy(cublasHandle_t handle, int n, const T* alpha, const T* x, int incx, T* y,     \
                                        int incy);                                                                    \
    cublasStatus_t cublas##LETTER##copy(cublasHandle_t handle, int n, const T* x, int incx, T* y, int incy);          \
    cublasStatus_t cublas##LETTER##scal(cublasHandle_t handle, int n, const T* alpha, T* x, int incx);                \
    cublasStatus_t cublas##LETTER##nrm2(cublasHandle_t handle, int n, const T* x, int incx, T* result);               \
    cublasStatus_t cublas##LETTER##asum(cublasHandle_t handle, int n, const T* x, int incx, T* result);               \
    cublasStatus_t cublas##LETTER##dot(cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy,      \
                                       T* result);
// NOLINTEND(bugprone-macro-parentheses)

// cublasSgemm, cublasDgemm and so on.
GRIDLENS_BLAS_PRODUCTS(S, float)
GRIDLENS_BLAS_PRODUCTS(D, double)
GRIDLENS_BLAS_OTHERS(S, float)
GRIDLENS_BLAS_OTHERS(D, double)
#ifdef __cplusplus
GRIDLENS_BLAS_PRODUCTS(H, __half)
#endif

cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                             int k, const float* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
                             cudaDataType b_type, int ldb, const float* beta, void* c, cudaDataType c_type, int ldc);

/// `compute_type` is a cublasComputeType_t, or a cudaDataType as before CUDA 11.
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                            int k, const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                            int compute_type, cublasGemmAlgo_t algorithm);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using, performance-enum-size, bugprone-reserved-identifier)
