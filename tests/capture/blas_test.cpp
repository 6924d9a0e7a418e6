// cuBLAS: its results against plain loops, and the findings on its use of memory.
#include <gmock/gmock.h>

#include "app/run/host_captured.h"
#include "gpu/capture/format/file.h"
#include "gpu/model/host_schedule.h"
#include "tests/capture/programs.h"

namespace gridlens::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr std::string_view blas_source = R"(#include <cstring>
#include <cublas_v2.h>
__global__ void fill(float* x, int n) { if (threadIdx.x < n) x[threadIdx.x] = 1; }
__global__ void choose(const float* x, int* out) { if (x[threadIdx.x] > 0) out[threadIdx.x] = 1; }
const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
cublasHandle_t h;
float ha[400], hb[400], hc[400], got[400], *a, *b, *c, one = 1, zero = 0, two = 2, three = 3;
void put() { cublasSetVector(400, 4, ha, 1, a, 1); cublasSetMatrix(20, 20, 4, hb, 20, b, 20); cublasSetVector(400, 4, hc, 1, c, 1); }
void compare(const char* name) { cublasGetVector(400, 4, c, 1, got, 1); if (memcmp(got, hc, sizeof hc)) puts(name); }
void mistake(const char* how) {
    const auto is = [how](const char* word) { return strcmp(how, word) == 0; };
    float *unset, *managed, sum; int* flags; cudaStream_t side;
    cudaMalloc(&unset, 64);
    cudaMallocManaged(&managed, 64);
    cudaMalloc(&flags, 64); cudaMemset(flags, 0, 64);
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    if (is("leading")) puts(cublasGetStatusName(cublasSgemm(h, N, N, 4, 2, 3, &one, a, 3, b, 3, &zero, unset, 4)));
    if (is("outside")) cublasSgemm(h, N, N, 4, 5, 3, &one, a, 4, b, 3, &zero, unset, 4);
    if (is("host")) { cublasSaxpy(h, 16, &one, ha, 1, c, 1); puts(cudaGetErrorName(cudaDeviceSynchronize())); return; }
    if (is("beta") || is("beta, not taken") || is("branch")) cublasSgemm(h, N, N, 4, 4, 3, &one, a, 4, b, 3, &one, unset, 4);
    if (is("branch")) { choose<<<1, 16>>>(unset, flags); cudaMemcpy(got, flags, 64, cudaMemcpyDefault); return; }
    if (is("set row") || is("unset row")) { fill<<<1, 16>>>(unset, 15); cublasSgemv(h, N, 4, 4, &one, unset, 4, a, 1, &zero, c, 1);
        cudaMemcpy(got, c, is("set row") ? 12 : 16, cudaMemcpyDefault); cublasScopy(h, 1, a, 1, unset + 15, 1); return; }
    if (is("unset dot")) { cublasSdot(h, 16, unset, 1, a, 1, &sum); return; }
    if (is("early") || is("waited")) { cublasScopy(h, 16, a, 1, managed, 1); if (is("waited")) cudaDeviceSynchronize();
        printf("%g\n", managed[3]); return; }
    if (is("streams")) { fill<<<1, 16, 0, side>>>(unset, 16); cublasSscal(h, 16, &two, unset, 1); cudaDeviceSynchronize(); }
    if (is("one stream")) { cublasSetStream(h, side); fill<<<1, 16, 0, side>>>(unset, 16); cublasSasum(h, 16, unset, 1, &sum); }
    if (is("handle")) { cublasDestroy(h); cublasSscal(h, 16, &two, a, 1); return; }
    if (!is("beta, not taken")) cudaMemcpy(got, unset, 64, cudaMemcpyDeviceToHost);
}
int main(int argc, char** argv) {
    for (int i = 0; i < 400; ++i) ha[i] = i % 7 - 2, hb[i] = i % 5 - 1, hc[i] = i % 3;
    cublasCreate(&h);
    cudaMalloc(&a, 1600);
    cudaMalloc(&b, 1600);
    cudaMalloc(&c, 1600);
    put();
    if (argc > 1) return mistake(argv[1]), 0;
    const auto product = [](bool ta, bool tb, const float* x, const float* y, float* z) {
        for (int i = 0; i < 3; ++i) for (int j = 0; j < 4; ++j) {
            float sum = 0;
            for (int k = 0; k < 9; ++k) sum += x[ta ? i * 10 + k : k * 10 + i] * y[tb ? k * 11 + j : j * 11 + k];
            z[j * 5 + i] = 2 * sum + 3 * z[j * 5 + i];
        }
    };
    for (int way = 0; way < 4; ++way) {
        cublasSgemm(h, way & 1 ? T : N, way & 2 ? T : N, 3, 4, 9, &two, a, 10, b, 11, &three, c, 5);
        product(way & 1, way & 2, ha, hb, hc); compare("gemm");
    }
    cublasSgemmStridedBatched(h, N, N, 3, 4, 9, &two, a, 10, 100, b, 11, 0, &three, c, 5, 30, 3);
    for (int i = 0; i < 3; ++i) product(false, false, ha + 100 * i, hb, hc + 30 * i);
    compare("batches");
    cublasSgemv(h, T, 6, 4, &two, a, 8, b, 2, &one, c, -3);
    for (int j = 0; j < 4; ++j) for (int i = 0; i < 6; ++i) hc[(3 - j) * 3] += 2 * ha[j * 8 + i] * hb[2 * i];
    compare("gemv");
    cublasSgeam(h, T, N, 3, 5, &two, a, 5, &one, b, 3, c, 4);
    for (int i = 0; i < 3; ++i) for (int j = 0; j < 5; ++j) hc[j * 4 + i] = 2 * ha[i * 5 + j] + hb[j * 3 + i];
    compare("geam");
    cublasSaxpy(h, 50, &three, a, 2, c, 3); cublasSscal(h, 70, &two, c, 2);
    for (int i = 0; i < 50; ++i) hc[3 * i] += 3 * ha[2 * i];
    for (int i = 0; i < 70; ++i) hc[2 * i] *= 2;
    compare("axpy and scal");
    double *d, values[] = {3, -4, 2, 0}, dot, norm, total;
    cudaMalloc(&d, 32); cublasSetVector(4, 8, values, 1, d, 1);
    cublasDdot(h, 2, d, 1, d + 1, 1, &dot); cublasDnrm2(h, 2, d, 1, &norm); cublasDasum(h, 3, d, 1, &total);
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
    cublasDscal(h, 2, d + 2, d, 1); cublasDdot(h, 2, d, 1, d, 1, d + 3); cublasGetVector(2, 8, d + 1, 2, values, 1);
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
    __half halves[] = {1.5f, 2.f}, *x;
    cudaMalloc(&x, 4); cublasSetVector(2, 2, halves, 1, x, 1);
    cublasGemmEx(h, T, N, 1, 1, 2, &two, x, CUDA_R_16F, 2, x, CUDA_R_16F, 2, &zero, c, CUDA_R_32F, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    cublasGetVector(1, 4, c, 1, got, 1);
    printf("%g %g %g %g %g %g\n", dot, norm, total, values[0], values[1], got[0]);
    return cublasDestroy(h);
})";

void expect_blas_results(const capture::Capture& run) {
    EXPECT_EQ(run.output, "-20 5 9 -8 100 12.5\n");
    EXPECT_EQ(run.ending, capture::Ending{}) << run.ending.message;
    EXPECT_THAT(finding_texts(run), IsEmpty());
    const auto gemm = std::ranges::find(run.calls, "cublasSgemm", &capture::Call::function);
    ASSERT_NE(gemm, run.calls.end());
    EXPECT_EQ(gemm->what, "3 × 9 times 9 × 4 into c");
    EXPECT_EQ(gemm->where.line, 48);

    Control control;
    const model::host::Program calls =
        run::captured_host_calls(capture::read_capture(capture::file_bytes(run), "run"), control);
    EXPECT_THAT(schedule_of(calls, {}, control).mistakes, IsEmpty());
    const auto logged = std::ranges::find(calls.calls, "cublasSgemm", &model::host::Call::function);
    ASSERT_NE(logged, calls.calls.end());
    EXPECT_EQ(logged->type, model::host::CallType::Launch);
    EXPECT_THAT(calls.arrays, testing::Contains(testing::Field(&model::host::Array::name, "hb")));
}

TEST(Cublas, ComputesAndIsChecked) {
    Control control;
    const auto program = capture::build_program({.sources = {{"prog.cu", std::string(blas_source)}}}, control);
    expect_blas_results(capture::run_program(*program, {.input = ""}, control));

    std::string output;
    const auto found = [&](const char* how) {
        const capture::Capture run = capture::run_program(*program, {.arguments = {how}, .input = ""}, control);
        output = run.output;
        return finding_texts(run);
    };
    EXPECT_THAT(found("leading"),
                ElementsAre(StartsWith("api-error: cublasSgemm on line 17 fails with "
                                       "CUBLAS_STATUS_INVALID_VALUE. lda is 3, but A is stored with 4")));
    EXPECT_EQ(output, "CUBLAS_STATUS_INVALID_VALUE\n");
    EXPECT_THAT(found("outside"), ElementsAre(StartsWith("out-of-bounds: cublasSgemm on line 18 writes 20 elements of "
                                                         "`unset` as its C, but that has 16.")));
    EXPECT_THAT(found("host"), ElementsAre(HasSubstr("is given a host pointer as its x")));
    EXPECT_EQ(output, "cudaErrorIllegalAddress\n");
    EXPECT_THAT(found("handle"), ElementsAre(HasSubstr("CUBLAS_STATUS_NOT_INITIALIZED")));

    EXPECT_THAT(found("beta"), ElementsAre(AllOf(StartsWith("uninitialized-read: cublasSgemm on line 20 takes `unset`"),
                                                 HasSubstr("beta is not 0"))));
    EXPECT_THAT(found("branch"), ElementsAre(StartsWith("uninitialized-read")));
    EXPECT_THAT(found("unset row"), ElementsAre(HasSubstr("nothing has set 1 element of it")));
    EXPECT_THAT(found("unset dot"), ElementsAre(HasSubstr("nothing has set 16 elements of it")));

    EXPECT_THAT(found("early"), ElementsAre(AllOf(StartsWith("stream-race: Host code"), HasSubstr("cublasScopy"))));
    EXPECT_THAT(found("streams"), ElementsAre(AllOf(StartsWith("stream-race"), HasSubstr("cublasSscal"))));
    for (const char* how : {"beta, not taken", "set row", "one stream", "waited"})
        EXPECT_THAT(found(how), IsEmpty()) << how;
    EXPECT_EQ(output, "1\n");
}

}  // namespace
}  // namespace gridlens::test
