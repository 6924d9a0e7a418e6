// What host code leaves unset, the causes and notes that only it shows, and the findings that a failed call excuses.
#include <gmock/gmock.h>

#include "tests/capture/programs.h"

namespace gridlens::test::host_causes {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr std::string_view source = R"(#include <climits>
#include <cstring>
#include <string>
__global__ void bump(int* data) { data[threadIdx.x] += 1; }
__global__ void put(int* data, int n) { if (threadIdx.x < n) data[threadIdx.x] = 5; }
__global__ void grow(float* data) { data[threadIdx.x] *= 2; }
int main(int, char** argv) {
    const std::string how = argv[1];
    const auto in = cudaMemcpyHostToDevice;
    int *d, *managed, *pinned, *huge, host[64] = {}, *heap = (int*)calloc(64, 4);
    size_t pitch;
    cudaMalloc(&d, 256);
    cudaMallocManaged(&managed, 256);
    cudaMallocHost(&pinned, 256);
    if (how == "address") cudaMemcpy(&d, host, 256, in);
    if (how == "swapped") cudaMemcpy(host, d, 256, in);
    if (how == "too long") cudaMemset(d, 0, 1024);
    if (how == "refused") put<<<1, 2048>>>(d, 64);
    if (how == "no room") { cudaMalloc(&huge, -1); d = huge; cudaMemcpy(d, host, 256, in); }
    if (how == "pinned") cudaMemcpy(d, pinned, 256, in);
    if (how == "pinned set") { memset(pinned, 0, 256); cudaMemcpy(d, pinned, 256, in); }
    if (how == "managed") d = managed;
    if (how == "managed read") { put<<<1, 64>>>(managed, 0); cudaDeviceSynchronize(); return managed[3]; }
    if (how == "one") cudaMemset(d, 1, 256);
    if (how == "largest") cudaMemset(d, INT_MAX, 256);
    if (how == "minus one") cudaMemset(d, -1, 256);
    if (how == "float") { cudaMemset(d, -1, 256); grow<<<1, 64>>>((float*)d); cudaMemset(d, 0, 256); }
    if (how == "lost" || how == "unread" || how == "free" || how == "host pitch") cudaMemcpy(d, host, 256, in);
    if (how == "flat copy") { cudaMallocPitch(&huge, &pitch, 64, 4); cudaMemcpy(huge, host, 256, in);
                              cudaMemcpy2D(d, 64, huge, pitch, 64, 4, cudaMemcpyDeviceToDevice); cudaMemset(d, 0, 256); }
    bump<<<1, 64>>>(d);
    if (how == "lost") cudaMemcpy(d, host, 256, in);
    if (how == "host pitch") cudaMemcpy2D(d, 64, heap, 512, 64, 4, in);
    if (how != "unread") cudaMemcpy(host, d, 256, cudaMemcpyDefault);
    if (how == "free") cudaFree(&d);
})";

capture::Capture run(const char* how) {
    static Control control;
    static const auto program = capture::build_program({.sources = {{"prog.cu", std::string(source)}}}, control);
    return capture::run_program(*program, {.arguments = {how}, .input = ""}, control);
}

std::vector<std::string> found(const char* how) { return finding_texts(run(how)); }

std::vector<std::string> notes(const char* how) {
    const capture::Capture made = run(how);
    EXPECT_THAT(finding_texts(made), IsEmpty()) << how;
    std::vector<std::string> texts;
    texts.reserve(made.notes.size());
    for (const findings::Note& note : made.notes) texts.push_back(note.text);
    return texts;
}

// These are one test, so that the program is built once.
TEST(HostCode, GetsItsCausesAndNotesAndNoKnockOnFindings) {
    EXPECT_THAT(found("address"), ElementsAre(HasSubstr("pass `d`, not `&d`")));
    EXPECT_THAT(found("free"), ElementsAre(HasSubstr("pass `d`, not `&d`")));
    EXPECT_THAT(found("swapped"), ElementsAre(HasSubstr("swap the pointers")));
    EXPECT_THAT(found("too long"), ElementsAre(HasSubstr("needs 1,024 bytes")));
    EXPECT_THAT(found("refused"), ElementsAre(StartsWith("invalid-launch")));
    EXPECT_THAT(found("no room"), ElementsAre(HasSubstr("cudaErrorMemoryAllocation")));
    EXPECT_THAT(found("host pitch"), ElementsAre(HasSubstr("no padding: pass the width of a row, 64")));

    EXPECT_THAT(found("pinned"), ElementsAre(StartsWith("uninitialized-read")));
    EXPECT_THAT(found("managed"), ElementsAre(StartsWith("uninitialized-read")));
    EXPECT_THAT(found("managed read"), ElementsAre(HasSubstr("Host code reads `managed` on line 23, but nothing")));
    EXPECT_THAT(notes("pinned set"), IsEmpty());

    EXPECT_THAT(notes("one"), ElementsAre(HasSubstr("starts as 16843009 and not as 1")));
    EXPECT_THAT(notes("largest"), ElementsAre(HasSubstr("starts as -1 and not as 2147483647")));
    EXPECT_THAT(notes("minus one"), IsEmpty());
    EXPECT_THAT(notes("float"), ElementsAre(AllOf(HasSubstr("cudaMemset on line 27"), HasSubstr("nan"))));
    EXPECT_THAT(notes("unread"), ElementsAre(HasSubstr("Nothing reads what this launch writes to `d`")));
    EXPECT_THAT(notes("lost"), ElementsAre(HasSubstr("cudaMemcpy on line 32 overwrites it")));
    EXPECT_THAT(found("flat copy"), ElementsAre(HasSubstr("cudaMemcpy on line 29 ignores the pitch of `huge`")));
}

constexpr std::string_view values_source = R"(#include <string>
__device__ float kept;
__global__ void start(float* x) { float sum; x[threadIdx.x] = threadIdx.x < 16 ? 1 : sum + 1; }
__global__ void pass_on(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }
__global__ void keep(const float* x) { kept = x[20]; }
__device__ __noinline__ int depth(int n) { volatile int pad[8]; pad[0] = n; return n == 0 ? 0 : depth(n - 1) + pad[0]; }
__global__ void recurse(float* x) { *x = depth(200); }
__global__ void count(float* x) { for (int i = 0; i < 100000; ++i) *x = i; }
int main(int, char** argv) {
    const std::string how = argv[1];
    float *x, *y, *managed, *pinned, host[32];
    cudaMalloc(&x, 128); cudaMalloc(&y, 128); cudaMallocManaged(&managed, 128); cudaMallocHost(&pinned, 128);
    if (how == "large stack") cudaDeviceSetLimit(cudaLimitStackSize, 64 << 10);
    if (how.find("stack") != how.npos) { recurse<<<1, 1>>>(x); return cudaMemcpy(host, x, 4, cudaMemcpyDefault) != 0; }
    if (how == "steps") { count<<<1, 1>>>(x); printf("went on"); return 0; }
    start<<<1, 32>>>(x);
    if (how == "set half") cudaMemcpy(host, x, 64, cudaMemcpyDefault);
    if (how == "twice") for (int i = 0; i < 2; ++i) cudaMemcpy(host, x, 128, cudaMemcpyDefault);
    if (how == "cleared") { cudaMemset(x + 16, 0, 64); cudaMemcpy(host, x, 128, cudaMemcpyDefault); }
    if (how == "moved") { cudaMemcpy(y, x + 16, 64, cudaMemcpyDefault); cudaMemcpy(pinned, y, 64, cudaMemcpyDefault); }
    if (how == "variable") { keep<<<1, 1>>>(x); cudaMemcpyFromSymbol(host, kept, 4); }
    if (how.find("managed") == how.npos) return 0;
    pass_on<<<1, 32>>>(x, managed);
    cudaDeviceSynchronize();
    if (how == "managed, rewritten") managed[20] = 0;
    return managed[how == "managed, set" ? 3 : 20] > 100;
})";

TEST(HostCode, AStoredUnsetValueIsAFindingOnlyWhenTheHostGetsIt) {
    Control control;
    const auto program = capture::build_program({.sources = {{"prog.cu", std::string(values_source)}}}, control);
    const auto ran = [&](const char* how, std::optional<u64> loop_budget = {}) {
        return capture::run_program(*program, {.arguments = {how}, .input = "", .loop_budget = loop_budget}, control);
    };
    for (const char* how : {"never read", "set half", "cleared", "managed, set", "managed, rewritten", "large stack"})
        EXPECT_THAT(finding_texts(ran(how)), IsEmpty()) << how;
    for (const char* how : {"twice", "moved", "variable", "managed"}) {
        const capture::Capture made = ran(how);
        ASSERT_THAT(finding_texts(made), ElementsAre(AllOf(StartsWith("uninitialized-read"), HasSubstr("sum")))) << how;
        EXPECT_EQ(made.findings[0].finding.line, 3) << how;
        EXPECT_TRUE(made.launches.at(made.findings[0].finding.launch).job->leaves_results) << how;
    }

    const capture::Capture overflowed = ran("small stack");
    EXPECT_THAT(finding_texts(overflowed), ElementsAre(StartsWith("stack-overflow")));
    EXPECT_EQ(overflowed.ending.status, 1);

    const capture::Capture stopped = ran("steps", 1000);
    EXPECT_THAT(finding_texts(stopped), IsEmpty());
    EXPECT_EQ(std::pair(stopped.ending.kind, stopped.output), std::pair(capture::Ending::Kind::Refused, std::string()));
    EXPECT_THAT(stopped.ending.message, HasSubstr("--loop-limit"));
}

TEST(HostCode, ALineNamesItsFileWhereThereAreSeveral) {
    const capture::Capture made = captured({.sources = {{"main.cpp",
                                                         "#include <cuda_runtime.h>\nvoid go(int*);\n"
                                                         "int main() { int* m; cudaMallocManaged(&m, 4);\n"
                                                         "go(m); return *m; }"},
                                                        {"go.cu",
                                                         "__global__ void k(int* m) { *m = 0; }\n"
                                                         "void go(int* m) { k<<<1, 1>>>(m); }"}}});
    EXPECT_THAT(finding_texts(made),
                ElementsAre(HasSubstr("on line 4 of main.cpp without waiting for `k` on line 2 of go.cu")));
}

}  // namespace
}  // namespace gridlens::test::host_causes
