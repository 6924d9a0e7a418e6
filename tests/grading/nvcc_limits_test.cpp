// What plain nvcc refuses to compile, and the registers that it gives a kernel.
#include "gpu/capture/server/run.h"
#include "gpu/compile/failure.h"
#include "tests/grading/course.h"

namespace gridlens::test {
namespace {

TEST_F(Course, WhatNvccRefusesIsRefusedWithItsCause) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"__constant__ double a[5000], b[4000];\n__global__ void k(double* x) { *x = a[threadIdx.x] + b[threadIdx.x]; "
         "}",
         "k.cu: error: the __constant__ variables have 72,000 bytes together, and nvcc allows 65,536."},
        {"__global__ void k(float* x) { __shared__ float a[96][96], b[64][64]; int t = threadIdx.x;\n"
         "a[t][t] = b[t][t] = x[t]; __syncthreads(); x[t] = a[0][t] + b[0][t]; }",
         "k.cu: error: the kernel k has 53,248 bytes of __shared__ variables, and nvcc allows 49,152."},
        {"#include <algorithm>\n__global__ void k(int* x) { *x = std::min(x[1], x[2]); }", "--expt-relaxed-constexpr"}};
    for (const auto& [kernel, cause] : cases) {
        const std::string file = folder.write("k.cu", kernel + "\nint main() { k<<<1, 1>>>(nullptr); }");
        for (const char* command : {"capture", "inspect"}) {
            const Answer refused = run_gridlens({command, file});
            EXPECT_EQ(refused.status, 2) << command << refused.out;
            EXPECT_THAT(refused.err, testing::HasSubstr(cause)) << command;
        }
    }
}

TEST_F(Course, WhatNvccAcceptsIsAccepted) {
    // Each kernel has all the shared memory that it may, and the file all the constant memory.
    submit("a.cu", "full<1><<<1, 1>>>(x); full<2><<<1, 1>>>(x); cudaDeviceSynchronize();", R"(#include <algorithm>
__constant__ int table[16384];
template <int N> __global__ void full(int* x) {
    __shared__ int s[12288];
    s[threadIdx.x] = table[*x];
    __syncthreads();
    *x = std::max(s[0], N);
})");
    EXPECT_EQ(check("", {"--expt-relaxed-constexpr"})["a.cu"], "pass");
}

TEST(MemoryLimits, AreLookedIntoOnlyWhereTheDeclarationsAreLarge) {
    EXPECT_FALSE(
        compile::may_exceed_memory_limits(".const .align 4 .b8 a[60000];\n.extern .shared .align 16 .b8 s[];"));
    EXPECT_TRUE(compile::may_exceed_memory_limits(".const .align 4 .b8 a[60000] = {1};\n.const .align 8 .u64 p[700];"));
    EXPECT_TRUE(compile::may_exceed_memory_limits("\t.shared .align 4 .b8 s[49156];"));
}

constexpr const char* heavy_kernel = R"(__global__ void heavy(float* x, int rounds) {
    float v[80];
    #pragma unroll
    for (int k = 0; k < 80; ++k) v[k] = x[threadIdx.x] * k;
    for (int r = 0; r < rounds; ++r) {
        #pragma unroll
        for (int k = 0; k < 80; ++k) v[k] += v[(k + 7) % 80] * v[k];
    }
    #pragma unroll
    for (int k = 1; k < 80; ++k) v[0] += v[k];
    x[threadIdx.x] = v[0];
}
)";

TEST_F(Course, ABlockThatIsTooLargeForItsRegistersIsRefused) {
    folder.write("heavy.cu", heavy_kernel);
    const std::string scene = folder.write("heavy.toml", R"(format = 1
source = "heavy.cu"
sliders = { bx = { value = 1024, min = 1, max = 1024 } }
buffers = { x = { shape = ["bx"], fill = "ones" } }
launch = [{ kernel = "heavy", grid = [1], block = ["bx"], args = ["x", 1] }])");
    const Answer refused = run_gridlens({"inspect", scene});
    EXPECT_EQ(refused.status, 1) << refused.err;
    EXPECT_THAT(refused.out, testing::AllOf(testing::HasSubstr("invalid-launch"), testing::HasSubstr("registers")));
    EXPECT_EQ(run_gridlens({"inspect", scene, "--set", "bx=384"}).status, 0);
    folder.write("heavy.cu", std::string("__launch_bounds__(1024) ") + heavy_kernel);
    EXPECT_EQ(run_gridlens({"inspect", scene}).status, 0);
}

TEST(Registers, ComeFromAnOptimisedBuildOfEachFile) {
    Control control;
    const auto program = capture::build_program(
        {.sources = {{"main.cu", std::string("static ") + heavy_kernel + "int main() { heavy<<<1, 1>>>(0, 0); }"},
                     {"light.cu", "__device__ int far(); __global__ void light(int* x) { *x = far(); }"},
                     {"far.cu", "__device__ int far() { return 1; }"}}},
        control);
    const auto registers = [&](const char* entry) {
        return program->usage_of(entry, control).value_or(ptx::Usage{}).registers;
    };
    EXPECT_GT(registers("_Z5heavyPfi"), 80);
    EXPECT_EQ(registers("__nv_static_22__19cc06c6_4_a_cu_main__Z5heavyPfi"), registers("_Z5heavyPfi"));
    EXPECT_THAT(registers("_Z5lightPi"), testing::AllOf(testing::Gt(0), testing::Le(32)));
    EXPECT_EQ(registers("_Z6absentv"), 0);
}

}  // namespace
}  // namespace gridlens::test
