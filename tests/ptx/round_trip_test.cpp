#include <gmock/gmock.h>

#include "gpu/compile/nvcc.h"
#include "gpu/platform/files.h"
#include "gpu/ptx/parse.h"
#include "gpu/ptx/print.h"
#include "tests/support/folders.h"
#include "tests/support/kernels.h"

namespace gridlens::ptx {
namespace {

using testing::HasSubstr;

constexpr std::string_view varied_source = R"(
#include <cuda_fp16.h>
#include <stdio.h>
struct Shape { __device__ virtual int area() const { return 1; } };
struct Square : Shape { __device__ int area() const override { return 4; } };
struct __attribute__((packed)) Packed { char c; int* p; };
__device__ int table[4] = {1, -2, 3};
__device__ int* into_table = &table[2];
__device__ Packed packed = {1, &table[1]};
__device__ double scale = -0.5;
__constant__ float weight = 0.1f;
__managed__ short flag = -1;
__global__ void __launch_bounds__(128, 2) k(__half* h, float4* v, cudaTextureObject_t texture, int n) {
    extern __shared__ int rest[];
    Square square;
    const Shape* shape = &square;
    h[0] = hexp(h[1]) + __low2half(__hmul2(__half2(h[2], h[3]), __half2(h[3], h[4])));
    #pragma unroll 1
    for (int i = 0; i < n; ++i) rest[i] = __shfl_xor_sync(~0u, shape->area(), 1) + *into_table + *packed.p;
    v[0] = tex2D<float4>(texture, weight, sinf(scale));
    v[1] = v[n - 3];
    printf("%d\n", atomicAdd(rest, flag));
}
)";

/// Runs nvcc on a file in `folder`, and gives its complaints.
std::string complaints_of(const test::Scratch& folder, const std::vector<std::string>& options) {
    Control control;
    Command command = compile::nvcc_command(compile::find_nvcc().value(), options);
    command.folder = folder.path();
    const ProcessResult outcome = run_process(command, control);
    return outcome.status == 0 ? "" : "failed: " + outcome.output;
}

void expect_round_trip(const Module& module) {
    const std::string text = print(module);
    const Module again = parse(text);
    EXPECT_TRUE(again.functions == module.functions);
    EXPECT_TRUE(again.variables == module.variables);
    EXPECT_EQ(again.files, module.files);
    const test::Scratch folder;
    folder.write("printed.ptx", text);
    EXPECT_EQ(complaints_of(folder, {"-cubin", "-arch=sm_75", "printed.ptx"}), "");
}

TEST(RoundTrip, KeepsDebugCode) { expect_round_trip(test::program(varied_source)->module); }

TEST(RoundTrip, KeepsOptimisedCode) {
    const test::Scratch folder;
    folder.write("k.cu", varied_source);
    ASSERT_EQ(complaints_of(folder, {"-ptx", "-lineinfo", "k.cu"}), "");
    expect_round_trip(parse(read_file(folder.path() / "k.ptx")));
}

Module module_of(const std::string& text) {
    return parse(".version 9.0\n.target sm_75, debug\n.address_size 64\n" + text, "mine.cu");
}

std::string reprinted(const std::string& instruction) {
    return print(std::get<Instruction>(module_of(".entry k() {" + instruction + "}").functions.at(0).body.at(0)));
}

TEST(Parse, ReadsEveryKindOfOperand) {
    for (const char* text :
         {"@!%p1 ld.global.L1::no_allocate.v2.f32 {%f1, _}, [%rd1+-8];", "shfl.sync.up.b32 %r1|%p1, %r2, 1, 0, -1;",
          "call.uni (retval0), f, (param0, param1);", "call.uni f, ();", "mov.u32 %r1, %tid.x;", "st.u8 [16], 0;",
          "vote.sync.all.pred %p1, !%p2, -1;", "mov.u64 %rd1, table+8;", "add.f32 %f1, %f1, 0fBF800000;"}) {
        EXPECT_EQ(reprinted(text), text);
    }
}

TEST(Parse, ReadsNumbersAsPtxSpellsThem) {
    EXPECT_EQ(reprinted("x 0x1EU, 010, 0b11, 0xFFFFFFFFFFFFFFFF, (1 << 4) | 2 + 1, [a-4];"),
              "x 30, 8, 3, -1, 19, [a+-4];");
    EXPECT_EQ(reprinted("x -1.5, 25e-2, -0f3F800000;"), "x 0dBFF8000000000000, 0d3FD0000000000000, 0fBF800000;");
}

TEST(Parse, ReadsInitializers) {
    const Module module = module_of(".global .f32 f = 1.0; .global .u8 p[] = {-1, 0xFF00(generic(f)+4)};");
    EXPECT_EQ(module.variables.at(0).initial, (std::vector<Initializer>{{0x3f800000}}));
    EXPECT_EQ(module.variables.at(1).initial, (std::vector<Initializer>{{255}, {4, "f", true, 0xff00}}));
    EXPECT_EQ(module.variables.at(1).count, 2U);
}

TEST(Parse, KeepsTheLocationOverLineZeroButNotIntoTheNextFunction) {
    const Module module = module_of(R"(.func g(); .func f() { .loc 2 7 3
        .loc 2 0 5
        ret; } .func g() { ret; } .file 1 "/lib/not_mine.cu" .file 2 "/src/mine.cu")");
    ASSERT_EQ(module.functions.size(), 2U);
    EXPECT_EQ(std::get<Instruction>(module.find_function("f")->body.at(0)).location, (Location{2, 7, 3}));
    EXPECT_EQ(std::get<Instruction>(module.find_function("g")->body.at(0)).location, Location{});
    EXPECT_EQ(module.user_file, 2U);
}

TEST(Parse, GivesLineZeroAfterALabelToTheLineThatItPrepares) {
    const Module module = module_of(
        ".func f() { .loc 1 7 3 ret; a: .loc 1 0 3 x; .loc 1 9 3 ret; b: .loc 1 0 3 bra a; .loc 1 11 3 ret; }");
    std::vector<u32> lines;
    for (const Statement& statement : module.functions.at(0).body) {
        if (const auto* instruction = std::get_if<Instruction>(&statement)) lines.push_back(instruction->location.line);
    }
    EXPECT_THAT(lines, testing::ElementsAre(7, 9, 9, 9, 11));
}

TEST(Parse, NamesTheLineThatItCannotRead) {
    EXPECT_THAT([] { module_of(".entry k() {\nadd.s32 %r1 %r2;\n}"); },
                testing::ThrowsMessage<Unsupported>(HasSubstr("line 5 of the PTX: expected ','")));
    for (const std::string& bad : {std::string(".global .u8 a[1] = {1, 2};"), std::string(".file 1 \"open"),
                                   std::string(".global .u64 a = 99999999999999999999;"), std::string("\0\xff", 2),
                                   ".global .u8 a = " + std::string(100000, '(')}) {
        EXPECT_THROW(module_of(bad), Unsupported);
    }
}

TEST(Parse, RefusesTextThatEndsInsideAFunction) {
    const std::string text = print(test::program("__global__ void k(int* c) { c[threadIdx.x] = 1; }")->module);
    for (std::size_t size = text.rfind(".entry") + 1; size < text.rfind('}'); ++size) {
        EXPECT_THROW(parse(std::string_view(text).substr(0, size)), Unsupported) << size;
    }
}

}  // namespace
}  // namespace gridlens::ptx
