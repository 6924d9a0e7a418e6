// How a whole program is built: nvcc's flags, optimised host code, source for an older CUDA, and absent libraries.
#include <gmock/gmock.h>

#include "gpu/base/text.h"
#include "gpu/capture/format/file.h"
#include "tests/app/command_line.h"
#include "tests/capture/programs.h"
#include "tests/capture/samples.h"

namespace gridlens::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

compile::BuildFlags flags_of(const std::vector<std::string>& line) {
    compile::BuildFlags flags;
    for (std::span<const std::string> words = line; !words.empty();)
        compile::apply(compile::take_nvcc_flag(words).value(), flags);
    return flags;
}

TEST(NvccFlags, AreReadInEachSpelling) {
    const compile::BuildFlags flags = flags_of(split(
        "-O3 --std c++14 -gencode arch=compute_70,code=sm_70 --generate-code=arch=compute_86,code=[sm_86,compute_86] "
        "-lineinfo -lcublas -l m,z -L/opt/lib -Xcompiler -Wall,-fopenmp,-march=native -rdc=true -o out/run "
        "-use_fast_math --fmad=false -Xptxas -v -ccbin g++-9 -m64 -x cu --default-stream per-thread -Wextra",
        ' '));
    EXPECT_EQ(flags.standard, 14);
    EXPECT_EQ(flags.capability, 86);
    EXPECT_THAT(flags.host_options, ElementsAre("-O3", "-fopenmp", "-march=native"));
    EXPECT_THAT(flags.device_options, ElementsAre("--use_fast_math", "-fmad=false"));
    EXPECT_THAT(flags.libraries, ElementsAre("m", "z"));
    EXPECT_THAT(flags.library_folders, ElementsAre("/opt/lib"));
    EXPECT_EQ(flags.output_name, "out/run");
    EXPECT_TRUE(flags.all_cuda && flags.per_thread_streams);
}

TEST(NvccFlags, AreRefusedBeforeAnyBuild) {
    for (const auto& [flag, complaint] : std::map<std::string, std::string>{
             {"-l$(touch x)", "-l cannot be"},
             {"-l:/etc/passwd", "-l cannot be"},
             {"-O`id`", "a level from 0 to 3"},
             {"-std=c++17;id", "-std cannot be"},
             {"-arch=sm_$X", "a GPU such as sm_80"},
             {"-maxrregcount=$X", "a number"},
             {"-Xcompiler=-march=`id`", "does not pass"},
             {"-Xcompiler=-fplugin=x.so", "does not pass \"-fplugin=x.so\""},
             {"-Xcompiler=-Wl,-T,script", "does not pass"},
             {"-Xlinker=--plugin=x.so", "-Xlinker cannot be"},
             {"-ptx", "not a program"},
             {"-gencode", "needs a value"},
             {"-gencod", "not one of the flags of nvcc that Gridlens takes; did you mean -gencode?"},
             {"--options-file", "there is no option --options-file"}}) {
        for (const char* command : {"capture", "check"}) {
            const Answer answer = run_gridlens({command, "absent.cu", flag});
            EXPECT_EQ(answer.status, 2) << flag;
            EXPECT_THAT(answer.err, HasSubstr(complaint));
        }
    }
}

TEST(NvccFlags, ReachTheBuild) {
    const Scratch folder;
    // A linker script stands in for a library. Its folder's name must not reach a shell.
    const auto libraries = folder.write("$(exit 1) lib/libanswer.a", "answer = 42;").parent_path();
    const std::string source = folder.write("p.cu", R"(#include <cstring>
#include <dlfcn.h>
#include <cufft.h>
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvtx3.hpp>
extern "C" char answer;
__global__ void put(int* x) {
#ifdef __CUDA_ARCH__
    *x = __CUDA_ARCH__;
#endif
}
int main(int, char** argv) {
    int *x, *y, got;
    cudaStream_t side;
    cudaStreamCreate(&side);
    nvtx3::scoped_range all{"main"};
    nvtxRangePush("launch");
    cudaMalloc(&x, 4);
    cudaMalloc(&y, 4);
    put<<<1, 1>>>(x);
    put<<<1, 1, 0, side>>>(y);
    nvtxRangePop();
    cudaMemcpy(&got, x, 4, cudaMemcpyDeviceToHost);
    cudaMemset(y, 0, 4);
    cudaFree(y);
    return got == 800 && !strcmp(argv[0], "./run") && dlopen(nullptr, RTLD_NOW) ? (long)&answer : 1;
})");
    const Answer run = run_gridlens({"capture", "-arch", "sm_80", "-I/usr/local/cuda-0.0/include", "-o", "bin/run",
                                     source, "-L", libraries, "-lanswer", "-lcufft", "--default-stream", "per-thread"});
    EXPECT_THAT(run.err, HasSubstr("exited with status 42"));
    EXPECT_THAT(run.err, HasSubstr("p.cu:24: error: stream-race"));
    EXPECT_EQ(run.status, 1);
}

TEST(NvccFlags, OpenNoFolderToASubmission) {
    if (const auto problem = confinement_problem()) GTEST_SKIP() << *problem;
    const Scratch folder;
    const auto libraries = folder.write("private/libanswer.a", "answer = 42;").parent_path();
    const auto source = folder.write("class/s.cpp", "extern \"C\" char answer; int main() { return (long)&answer; }");
    const Answer run = run_gridlens({"check", source.parent_path(), "-L", libraries, "-lanswer"});
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.out, HasSubstr("in no folder of -L that the build may read"));
}

TEST(HostCode, IsOptimisedAndKeepsItsLines) {
    Control control;
    const auto program = capture::build_program({.sources = {{"dir/prog.cu", R"(#include <algorithm>
#include <climits>
int no_return(int x) { if (x > 9) return 1; }
int main(int count, char** argv) {
    int *d, host[4] = {};
    cudaMalloc(&d, 16);
    const char how = argv[1][0];
    if (how == 'a') cudaMemcpy(d, host, 32, cudaMemcpyHostToDevice);
    else if (how == 'b') cudaMemcpy(d, host, 32, cudaMemcpyHostToDevice);
    if (how == 'c') return *std::max_element(d, d + count);
    if (how == 'd') return no_return(count);
#ifdef __OPTIMIZE__
    printf("%s %d\n", argv[0], count + (INT_MAX - 1) > count);
#endif
})"}}},
                                                control);
    const auto run = [&](const char* how) {
        return capture::run_program(*program, {.arguments = {how}, .input = ""}, control);
    };
    EXPECT_EQ(run("plain").output, "./prog 0\n");
    EXPECT_THAT(finding_texts(run("a")), ElementsAre(HasSubstr("on line 8")));
    EXPECT_THAT(finding_texts(run("b")), ElementsAre(HasSubstr("on line 9")));
    EXPECT_THAT(finding_texts(run("c")), ElementsAre(HasSubstr("Host code uses `d` on line 10")));
    // The end of an inlined function may count as its call.
    EXPECT_THAT(run("d").ending.message, testing::ContainsRegex("on line (3|11) with an illegal instruction"));
}

// Only the header shows that the program has managed memory. Small copies and fills are what an optimiser would inline.
TEST(HostCode, IsWatchedWhereverItGetsManagedMemory) {
    const Scratch folder;
    folder.write("shared.h", "inline int* shared() { int* p; cudaMallocManaged(&p, 16); return p; }");
    const capture::Capture run = captured_file(folder.write("p.cu", R"(#include <algorithm>
#include "shared.h"
__global__ void bump(int* x) { x[threadIdx.x] += 1; }
int main() {
    int *x = shared(), got[4] = {};
    std::copy(got, got + 4, x);
    bump<<<1, 4>>>(x);
    std::copy(x, x + 4, got);
})"));
    EXPECT_THAT(finding_texts(run),
                ElementsAre(AllOf(HasSubstr("stream-race: Host code reads"), HasSubstr("on line 8"))));
}

TEST(OlderCuda, RunsWithANote) {
    const capture::Capture run = captured({.sources = {{"prog.cu", R"(__global__ void vote() {
    const int first = __shfl((int)threadIdx.x + 7, 0), odd = __ballot(threadIdx.x % 2);
    if (threadIdx.x == 3) printf("%d %d\n", first, odd);
}
int main() {
    struct cudaDeviceProp gpu;
    int rate, device;
    cudaGetDeviceProperties(&gpu, 0);
    cudaChooseDevice(&device, &gpu);
    cudaDeviceGetAttribute(&rate, cudaDevAttrMemoryClockRate, device);
    vote<<<1, 4>>>();
    cudaThreadExit();
    return rate == gpu.memoryClockRate && gpu.warpSize == 32 && gpu.computeMode == cudaComputeModeDefault ? 0 : 1;
})"}},
                                           .flags = flags_of({"-arch=sm_35"})});
    EXPECT_EQ(run.output, "7 10\n");
    EXPECT_EQ(run.ending, capture::Ending{});
    EXPECT_THAT(capture::read_capture(capture::file_bytes(run), "run").notes,
                ElementsAre(Field(&findings::Note::text, HasSubstr("older than sm_75")),
                            Field(&findings::Note::text, AllOf(HasSubstr("no memoryClockRate or computeMode"),
                                                               HasSubstr("cudaDeviceReset"), HasSubstr("_sync")))));
}

TEST(AbsentLibrary, DoesNotExcuseAnotherMistake) {
    const auto complaint = [](const std::string& source) {
        try {
            captured({.sources = {{"cufft.cpp", source}}});
        } catch (const Unsupported& refusal) {
            return std::string("refused: ") + refusal.what();
        } catch (const BadInput& error) {
            return std::string("wrong: ") + error.what();
        }
        return std::string();
    };
    EXPECT_THAT(complaint("#include <GL/absent.h>\nint main() { glutMainLoop(); }"),
                HasSubstr("uses OpenGL (glutMainLoop)"));
    EXPECT_THAT(complaint("extern \"C\" void glClear(int);\nint main() { glClear(0); }"),
                HasSubstr("uses OpenGL (glClear)"));
    EXPECT_THAT(complaint("#include <GL/absent.h>\n#include <cufft_absent.h>\nint main() { return global; }"),
                testing::StartsWith("wrong: "));
    EXPECT_THAT(complaint("int main() { cublasCreate(0); }"), testing::StartsWith("wrong: "));
}

// A struct of arrays as one element would take time by the square of its size. The sum works in its input.
TEST(CourseIdioms, GetNoFindingAndNoNote) {
    const capture::Capture run = captured_text(R"(struct Points { float x[4096], y[4096]; };
struct Mixed { short id[8192]; float mass[4096]; };
__global__ void place(Points* p, Mixed* m) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    p->x[i] = 1, p->y[i] = 2, m->id[2 * i] = m->id[2 * i + 1] = i, m->mass[i] = 3;
}
__global__ void sum(float* x, float* total) {
    for (int half = blockDim.x; half > 0; half /= 2) {
        if (threadIdx.x < half) x[threadIdx.x] += x[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0) *total = x[0];
}
Points points;
Mixed mixed;
int main() {
    Points* p; Mixed* m; float *x, *total, got;
    cudaMalloc(&p, sizeof *p); cudaMalloc(&m, sizeof *m); cudaMalloc(&x, 256); cudaMalloc(&total, 4);
    place<<<32, 128>>>(p, m);
    cudaMemcpy(&points, p, sizeof *p, cudaMemcpyDefault); cudaMemcpy(&mixed, m, sizeof *m, cudaMemcpyDefault);
    cudaMemcpy(x, points.y, 256, cudaMemcpyDefault);
    sum<<<1, 32>>>(x, total);
    cudaMemcpy(&got, total, 4, cudaMemcpyDefault);
    printf("%g %g\n", got, mixed.mass[4095]);
})");
    EXPECT_EQ(run.output, "128 3\n");
    EXPECT_THAT(finding_texts(run), IsEmpty());
    EXPECT_THAT(run.notes, IsEmpty());
    const std::vector<Buffer>& buffers = run.launches.at(0).job->buffers;
    EXPECT_EQ(buffers.at(0).type.name, "float");
    EXPECT_EQ(buffers.at(0).elements(), 8192);
    EXPECT_EQ(buffers.at(1).type.name, "uint16_t");
}

using CourseProgram = testing::TestWithParam<std::string>;

TEST_P(CourseProgram, PrintsWhatIsExpected) {
    const auto beside = [](const char* extension) { return sample("courses", GetParam() + extension); };
    const std::string line = read_if_regular(beside(".flags")).value_or("");
    const native::BuildChoice choice = {.flags = flags_of(split(trimmed(line), ' '))};
    const capture::Capture run = captured(native::project_of(std::vector{beside(".cu")}, choice));
    EXPECT_EQ(run.output, read_file(beside(".out")));
    EXPECT_EQ(run.ending, capture::Ending{}) << run.ending.message;
    EXPECT_THAT(finding_texts(run), IsEmpty());
}
INSTANTIATE_TEST_SUITE_P(Built, CourseProgram, testing::Values("cublas-check", "cuda-12", "nvcc-flags"), sample_name);

}  // namespace
}  // namespace gridlens::test
