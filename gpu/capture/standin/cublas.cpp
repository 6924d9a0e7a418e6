// cuBLAS checks its arguments here. Each computing call then becomes one ComputeBlas, and each copy one CopyBytes.
#define GRIDLENS_STANDIN
#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "gpu/capture/standin/channel.h"
#include "gpu/capture/standin/host_uses.h"
#include "gpu/capture/standin/include/cublas_v2.h"

/// It is never freed, so that a handle which was destroyed is still known.
struct cublasContext {
    gridlens::u64 mark;
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
};

namespace gridlens::capture::standin {
namespace {

constexpr u64 blas_mark = 0x4355'424c'4153'2121;

/// One call of the program's. It keeps the first complaint about the arguments, and then does no work.
class BlasCall {
public:
    explicit BlasCall(const char* function) : function_(function) {}
    BlasCall(const char* function, cublasHandle_t handle) : function_(function) {
        if (number_of(handle) > 4096 && handle->mark == blas_mark) {
            context_ = *handle;
        } else {
            complain(CUBLAS_STATUS_NOT_INITIALIZED, "Its handle was destroyed, or never made by %s.", "cublasCreate");
        }
    }

    template <class... Values>
    void complain(cublasStatus_t status, const char* format, Values... values) {
        if (status_ != CUBLAS_STATUS_SUCCESS) return;
        status_ = status;
        std::snprintf(failure_.status.data(), failure_.status.size(), "%s", cublasGetStatusName(status));
        std::snprintf(failure_.reason.data(), failure_.reason.size(), format, values...);
    }

    void require(bool holds, const char* reason) {
        if (!holds) complain(CUBLAS_STATUS_INVALID_VALUE, "%s", reason);
    }

    /// Reports the complaint, if there is one. `result` is the memory that the call was to fill.
    cublasStatus_t finish(u64 result = 0) {
        failure_.result = result;
        if (status_ != CUBLAS_STATUS_SUCCESS) ask({function_}, failure_);
        return status_;
    }

    /// Finishes a call that only stores `value`. `place` is called if the handle is good.
    template <class Place, class T>
    cublasStatus_t store(Place place, T value) {
        if (status_ == CUBLAS_STATUS_SUCCESS)
            require(place() != nullptr, "The pointer that is to take its answer is null.");
        if (status_ == CUBLAS_STATUS_SUCCESS) *place() = value;
        return finish();
    }

    const cublasContext& context() const { return context_; }

    /// `rows` and `columns` are those after the operation.
    BlasMatrix matrix(char name, const void* data, BlasType type, cublasOperation_t operation, int rows, int columns,
                      int leading, long long stride = 0) {
        require(static_cast<unsigned>(operation) <= CUBLAS_OP_C, "An operation is not CUBLAS_OP_N or CUBLAS_OP_T.");
        require(rows >= 0 && columns >= 0, "A size is negative.");
        if (operation != CUBLAS_OP_N) std::swap(rows, columns);
        if (leading < std::max(rows, 1)) {
            complain(
                CUBLAS_STATUS_INVALID_VALUE,
                "ld%c is %d, but %c is stored with %d rows. cuBLAS stores a matrix by columns, so ld%c is at least "
                "its number of rows.",
                name - 'A' + 'a', leading, name, rows, name - 'A' + 'a');
        }
        return {number_of(data),
                static_cast<u32>(rows),
                static_cast<u32>(columns),
                1,
                static_cast<u32>(leading),
                stride,
                type,
                name,
                operation != CUBLAS_OP_N};
    }

    /// As a column.
    static BlasMatrix vector(char name, const void* data, BlasType type, int count, int step) {
        return {number_of(data), static_cast<u32>(std::max(count, 0)), 1, step, 0, 0, type, name};
    }

    /// In the host's pointer mode the number is read at once, as cuBLAS does.
    BlasFactor factor(const void* pointer, BlasType type) {
        require(pointer != nullptr, "The pointer to alpha or beta is null.");
        BlasFactor factor = {.type = type, .address = number_of(pointer)};
        if (status_ != CUBLAS_STATUS_SUCCESS || context_.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) return factor;
        factor.address = 0;
        std::memcpy(&factor.bits, pointer, bytes_of(type));
        return factor;
    }

    /// A result for the host goes to `host_result`, after a wait for the stream.
    cublasStatus_t compute(const ComputeBlas& work, void* host_result = nullptr) {
        if (finish(work.result.address) != CUBLAS_STATUS_SUCCESS) return status_;
        if (work.result.rows == 0 || work.result.columns == 0 || work.batches == 0) return status_;
        const Result result = ask({function_, CallMode::Async, context_.stream}, work);
        const bool waits = host_result != nullptr && result.error == cudaSuccess;
        if ((waits ? cudaStreamSynchronize(context_.stream) : result.error) != cudaSuccess)
            return CUBLAS_STATUS_EXECUTION_FAILED;
        if (waits) std::memcpy(host_result, result.values.data(), bytes_of(work.result.type));
        return status_;
    }

private:
    const char* function_;
    cublasContext context_ = {};
    cublasStatus_t status_ = CUBLAS_STATUS_SUCCESS;
    FailBlas failure_;
};

constexpr BlasFactor blas_zero = {BlasType::Double}, blas_one = {BlasType::Double, std::bit_cast<u64>(1.0)};

BlasType blas_type_of(int type) {
    switch (type) {
        case CUDA_R_16F:
        case CUBLAS_COMPUTE_16F:
        case CUBLAS_COMPUTE_16F_PEDANTIC: return BlasType::Half;
        case CUDA_R_16BF: return BlasType::BFloat16;
        case CUDA_R_32F:
        case CUBLAS_COMPUTE_32F:
        case CUBLAS_COMPUTE_32F_PEDANTIC:
        case CUBLAS_COMPUTE_32F_FAST_16F:
        case CUBLAS_COMPUTE_32F_FAST_16BF:
        case CUBLAS_COMPUTE_32F_FAST_TF32: return BlasType::Float;
        case CUDA_R_64F:
        case CUBLAS_COMPUTE_64F:
        case CUBLAS_COMPUTE_64F_PEDANTIC: return BlasType::Double;
        case CUDA_R_8I: return BlasType::Int8;
        case CUDA_R_32I:
        case CUBLAS_COMPUTE_32I:
        case CUBLAS_COMPUTE_32I_PEDANTIC: return BlasType::Int32;
        default: return BlasType::Other;
    }
}

struct GemmOperand {
    const void* data;
    BlasType type;
    int leading;
    long long stride = 0;
    cublasOperation_t operation = CUBLAS_OP_N;
};

cublasStatus_t gemm(BlasCall call, int m, int n, int k, const void* alpha, const void* beta, BlasType factor_type,
                    GemmOperand a, GemmOperand b, GemmOperand c, int batches = 1) {
    call.require(batches >= 0, "The number of batches is negative.");
    if (a.type != b.type) call.complain(CUBLAS_STATUS_NOT_SUPPORTED, "%s", "A and B must have one type.");
    ComputeBlas work = {.a = call.matrix('A', a.data, a.type, a.operation, m, k, a.leading, a.stride),
                        .b = call.matrix('B', b.data, b.type, b.operation, k, n, b.leading, b.stride),
                        .result = call.matrix('C', c.data, c.type, c.operation, m, n, c.leading, c.stride),
                        .alpha = call.factor(alpha, factor_type),
                        .beta = call.factor(beta, factor_type),
                        .batches = static_cast<u32>(batches)};
    work.addend = work.result;
    return call.compute(work);
}

cublasStatus_t geam(BlasCall call, int m, int n, const void* alpha, const void* beta, GemmOperand a, GemmOperand b,
                    GemmOperand c) {
    return call.compute({.a = call.matrix('A', a.data, a.type, a.operation, m, n, a.leading),
                         .addend = call.matrix('B', b.data, b.type, b.operation, m, n, b.leading),
                         .result = call.matrix('C', c.data, c.type, c.operation, m, n, c.leading),
                         .alpha = call.factor(alpha, c.type),
                         .beta = call.factor(beta, c.type)});
}

cublasStatus_t gemv(BlasCall call, int m, int n, const void* alpha, GemmOperand a, const void* x, int incx,
                    const void* beta, void* y, int incy) {
    if (a.operation != CUBLAS_OP_N) std::swap(m, n);
    const BlasMatrix matrix = call.matrix('A', a.data, a.type, a.operation, m, n, a.leading);
    call.require(incx != 0 && incy != 0, "incx and incy must not be 0.");
    const BlasMatrix result = BlasCall::vector('y', y, a.type, n == 0 ? 0 : m, incy);
    return call.compute({matrix, BlasCall::vector('x', x, a.type, n, incx), result, result, call.factor(alpha, a.type),
                         call.factor(beta, a.type)});
}

/// y = alpha * x + beta * y, where a null `alpha` of a copy stands for 1.
cublasStatus_t add_vectors(BlasCall call, const void* alpha, bool copies, const BlasMatrix& x, BlasFactor beta,
                           const BlasMatrix& y) {
    const BlasFactor factor = copies ? blas_one : call.factor(alpha, x.type);
    return call.compute({.a = x, .addend = y, .result = y, .alpha = factor, .beta = beta});
}

cublasStatus_t dot(BlasCall call, BlasMatrix x, const BlasMatrix& y, void* result, ComputeBlas::Norm norm = {}) {
    call.require(result != nullptr, "The pointer that is to take its answer is null.");
    const bool for_host = call.context().pointer_mode == CUBLAS_POINTER_MODE_HOST;
    const BlasMatrix sum = BlasCall::vector('r', result, x.type, 1, 1);
    x.transposed = true;
    return call.compute({x, y, sum, sum, blas_one, blas_zero, 1, norm, for_host}, for_host ? result : nullptr);
}

/// Copies `columns` runs of `rows` elements. The steps are from one run to the next, in elements.
cublasStatus_t copy_columns(const ApiCall& api, Direction direction, int rows, int columns, int size, const void* from,
                            int from_step, void* to, int to_step) {
    BlasCall call(api.function);
    call.require(rows >= 0 && columns >= 0 && size > 0, "A size is negative, or that of an element is 0.");
    call.require(std::min(from_step, to_step) >= std::max(rows, 1),
                 "An increment is less than 1, or a leading dimension is less than the number of rows.");
    if (const cublasStatus_t status = call.finish(number_of(to)); status != CUBLAS_STATUS_SUCCESS) return status;
    const auto bytes = [size](int elements) { return static_cast<u64>(elements) * static_cast<u64>(size); };
    CopyBytes copy = {{number_of(to), bytes(to_step)},
                      {number_of(from), bytes(from_step)},
                      {bytes(rows), static_cast<u64>(columns)},
                      direction};
    if (copy.extent.total() == 0) return CUBLAS_STATUS_SUCCESS;
    if (from_step == rows && to_step == rows) {
        copy.extent = {copy.extent.total()};
        copy.to.pitch = copy.from.pitch = copy.extent.bytes;
    }
    for (Rows* side : {&copy.to, &copy.from}) side->heap_bytes = heap_bytes_at(side->address);
    return ask(api, copy).error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
    if (pass({__func__, CallMode::Query}) != cudaSuccess) return CUBLAS_STATUS_NOT_INITIALIZED;
    auto* const context = static_cast<cublasContext*>(std::malloc(sizeof(cublasContext)));
    *context = {blas_mark};
    return BlasCall(__func__).store([handle] { return handle; }, context);
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    const cublasStatus_t status = BlasCall(__func__, handle).store([handle] { return &handle->mark; }, u64{0});
    // cuBLAS frees its own device memory, which waits for the device.
    if (status == CUBLAS_STATUS_SUCCESS) cudaDeviceSynchronize();
    return status;
}

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
    return BlasCall(__func__).store([version] { return version; }, CUBLAS_VERSION);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GRIDLENS_BLAS_SETTING(NAME, T, member)                                                \
    cublasStatus_t cublasSet##NAME(cublasHandle_t handle, T value) {                          \
        return BlasCall(__func__, handle).store([handle] { return &handle->member; }, value); \
    }                                                                                         \
    cublasStatus_t cublasGet##NAME(cublasHandle_t handle, T* value) {                         \
        BlasCall call(__func__, handle);                                                      \
        return call.store([value] { return value; }, call.context().member);                  \
    }
GRIDLENS_BLAS_SETTING(Stream, cudaStream_t, stream)
GRIDLENS_BLAS_SETTING(PointerMode, cublasPointerMode_t, pointer_mode)
GRIDLENS_BLAS_SETTING(MathMode, cublasMath_t, math_mode)

#define GRIDLENS_BLAS_COPIES(WAY, direction)                                                                           \
    cublasStatus_t cublas##WAY##Vector(int n, int size, const void* x, int incx, void* y, int incy) {                  \
        return copy_columns({__func__, CallMode::Blocking}, direction, 1, n, size, x, incx, y, incy);                  \
    }                                                                                                                  \
    cublasStatus_t cublas##WAY##VectorAsync(int n, int size, const void* x, int incx, void* y, int incy,               \
                                            cudaStream_t stream) {                                                     \
        return copy_columns({__func__, CallMode::Async, stream}, direction, 1, n, size, x, incx, y, incy);             \
    }                                                                                                                  \
    cublasStatus_t cublas##WAY##Matrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb) {    \
        return copy_columns({__func__, CallMode::Blocking}, direction, rows, columns, size, a, lda, b, ldb);           \
    }                                                                                                                  \
    cublasStatus_t cublas##WAY##MatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb, \
                                            cudaStream_t stream) {                                                     \
        return copy_columns({__func__, CallMode::Async, stream}, direction, rows, columns, size, a, lda, b, ldb);      \
    }
GRIDLENS_BLAS_COPIES(Set, Direction::HostToDevice)
GRIDLENS_BLAS_COPIES(Get, Direction::DeviceToHost)

#define GRIDLENS_DEFINE_PRODUCTS(LETTER, T, type)                                                                      \
    cublasStatus_t cublas##LETTER##gemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,     \
                                        int m, int n, int k, const T* alpha, const T* a, int lda, const T* b, int ldb, \
                                        const T* beta, T* c, int ldc) {                                                \
        return gemm({__func__, handle}, m, n, k, alpha, beta, type, {a, type, lda, 0, transa},                         \
                    {b, type, ldb, 0, transb}, {c, type, ldc});                                                        \
    }                                                                                                                  \
    cublasStatus_t cublas##LETTER##gemmStridedBatched(                                                                 \
        cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,                \
        const T* alpha, const T* a, int lda, long long stride_a, const T* b, int ldb, long long stride_b,              \
        const T* beta, T* c, int ldc, long long stride_c, int batches) {                                               \
        return gemm({__func__, handle}, m, n, k, alpha, beta, type, {a, type, lda, stride_a, transa},                  \
                    {b, type, ldb, stride_b, transb}, {c, type, ldc, stride_c}, batches);                              \
    }
GRIDLENS_DEFINE_PRODUCTS(S, float, BlasType::Float)
GRIDLENS_DEFINE_PRODUCTS(D, double, BlasType::Double)
GRIDLENS_DEFINE_PRODUCTS(H, __half, BlasType::Half)

#define GRIDLENS_DEFINE_OTHERS(LETTER, T, type)                                                                       \
    cublasStatus_t cublas##LETTER##geam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,    \
                                        int m, int n, const T* alpha, const T* a, int lda, const T* beta, const T* b, \
                                        int ldb, T* c, int ldc) {                                                     \
        return geam({__func__, handle}, m, n, alpha, beta, {a, type, lda, 0, transa}, {b, type, ldb, 0, transb},      \
                    {c, type, ldc});                                                                                  \
    }                                                                                                                 \
    cublasStatus_t cublas##LETTER##gemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T* alpha, \
                                        const T* a, int lda, const T* x, int incx, const T* beta, T* y, int incy) {   \
        return gemv({__func__, handle}, m, n, alpha, {a, type, lda, 0, trans}, x, incx, beta, y, incy);               \
    }                                                                                                                 \
    cublasStatus_t cublas##LETTER##axpy(cublasHandle_t handle, int n, const T* alpha, const T* x, int incx, T* y,     \
                                        int incy) {                                                                   \
        return add_vectors({__func__, handle}, alpha, false, BlasCall::vector('x', x, type, n, incx), blas_one,       \
                           BlasCall::vector('y', y, type, n, incy));                                                  \
    }                                                                                                                 \
    cublasStatus_t cublas##LETTER##copy(cublasHandle_t handle, int n, const T* x, int incx, T* y, int incy) {         \
        return add_vectors({__func__, handle}, nullptr, true, BlasCall::vector('x', x, type, n, incx), blas_zero,     \
                           BlasCall::vector('y', y, type, n, incy));                                                  \
    }                                                                                                                 \
    cublasStatus_t cublas##LETTER##scal(cublasHandle_t handle, int n, const T* alpha, T* x, int incx) {               \
        const BlasMatrix scaled = BlasCall::vector('x', x, type, incx > 0 ? n : 0, incx);                             \
        return add_vectors({__func__, handle}, alpha, false, scaled, blas_zero, scaled);                              \
    }                                                                                                                 \
    cublasStatus_t cublas##LETTER##nrm2(cublasHandle_t handle, int n, const T* x, int incx, T* result) {              \
        const BlasMatrix all = BlasCall::vector('x', x, type, incx > 0 ? n : 0, incx);                                \
        return dot({__func__, handle}, all, all, result, ComputeBlas::Norm::Euclidean);                               \
    }                                                                                                                 \
    cublasStatus_t cublas##LETTER##asum(cublasHandle_t handle, int n, const T* x, int incx, T* result) {              \
        const BlasMatrix all = BlasCall::vector('x', x, type, incx > 0 ? n : 0, incx);                                \
        return dot({__func__, handle}, all, all, result, ComputeBlas::Norm::Absolute);                                \
    }                                                                                                                 \
    cublasStatus_t cublas##LETTER##dot(cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy,      \
                                       T* result) {                                                                   \
        return dot({__func__, handle}, BlasCall::vector('x', x, type, n, incx),                                       \
                   BlasCall::vector('y', y, type, n, incy), result);                                                  \
    }
GRIDLENS_DEFINE_OTHERS(S, float, BlasType::Float)
GRIDLENS_DEFINE_OTHERS(D, double, BlasType::Double)
// NOLINTEND(bugprone-macro-parentheses)

cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                             int k, const float* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
                             cudaDataType b_type, int ldb, const float* beta, void* c, cudaDataType c_type, int ldc) {
    return gemm({__func__, handle}, m, n, k, alpha, beta, BlasType::Float, {a, blas_type_of(a_type), lda, 0, transa},
                {b, blas_type_of(b_type), ldb, 0, transb}, {c, blas_type_of(c_type), ldc});
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                            int k, const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                            int compute_type, cublasGemmAlgo_t /*algorithm*/) {
    return gemm({__func__, handle}, m, n, k, alpha, beta, blas_type_of(compute_type),
                {a, blas_type_of(a_type), lda, 0, transa}, {b, blas_type_of(b_type), ldb, 0, transb},
                {c, blas_type_of(c_type), ldc});
}

const char* cublasGetStatusName(cublasStatus_t status) {
    switch (status) {
        case CUBLAS_STATUS_SUCCESS: return "CUBLAS_STATUS_SUCCESS";
        case CUBLAS_STATUS_NOT_INITIALIZED: return "CUBLAS_STATUS_NOT_INITIALIZED";
        case CUBLAS_STATUS_INVALID_VALUE: return "CUBLAS_STATUS_INVALID_VALUE";
        case CUBLAS_STATUS_MAPPING_ERROR: return "CUBLAS_STATUS_MAPPING_ERROR";
        case CUBLAS_STATUS_EXECUTION_FAILED: return "CUBLAS_STATUS_EXECUTION_FAILED";
        case CUBLAS_STATUS_NOT_SUPPORTED: return "CUBLAS_STATUS_NOT_SUPPORTED";
        default: return "a status that Gridlens never gives";
    }
}

const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }
}

}  // namespace gridlens::capture::standin
