// A page of a captured program.
#include "gpu/capture/format/file.h"
#include "tests/page_file/written_page.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view program_text = R"(#include "util.cuh"
static __device__ int model_helper(int hidden_local) { return hidden_local * 31337; }
__global__ void model_answer(int* out) { out[threadIdx.x] = model_helper(threadIdx.x); }
__global__ void scale(int* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;  // its own element
    assert(n > 0);
#ifdef SOLUTION
    n = solution_value;
#endif
    if (i < n) atomicAdd(&data[i], twice(data[i]));
}
int main() {
    int host[40], *d;
    for (int i = 0; i < 40; ++i) host[i] = i;  // host_secret
    cudaMalloc(&d, sizeof host);  // call_remark
    cudaMemcpy(d, host, sizeof host, cudaMemcpyHostToDevice);
    scale<<<2, 32>>>(d, 40);
    scale<<<2, 32>>>(d, 41);
    cudaMemcpy(host, d, sizeof host + 4, cudaMemcpyDeviceToHost);
}
)";

TEST_F(Pages, ACaptureGoesInAsFarAsItsAuthorAllows) {
    create_directory(folder.path() / "exam_folder");
    folder.write("exam_folder/util.cuh", "#include <cassert>\n__device__ inline int twice(int v) { return 2 * v; }\n");
    const std::string saved = folder.path() / "saved.glcap";
    ASSERT_EQ(run_gridlens({"capture", folder.write("exam_folder/prog.cu", program_text), "--save", saved}).status, 1);
    capture::Capture with_output = capture::read_capture(read_file(saved), saved);
    with_output.output = "printed_secret in " + with_output.files[0].name;  // as the window collects it
    write_file(saved, capture::file_bytes(with_output));
    const Answer refused = write({saved});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("--carry state"));
    EXPECT_FALSE(exists(file));

    const Arguments paths = {"exam_folder", "/tmp/", "/targets/"};
    const Arguments secrets = {"model_answer", "model_helper", "hidden_local",  "solution_value",
                               "host_secret",  "call_remark",  "printed_secret"};
    Simulation desktop({.name = saved});
    const auto wanted = desktop.outcome();
    for (const std::string carry : {"state", "all"}) {
        SCOPED_TRACE(carry);
        const WrittenPage page = page_of({saved, "--carry", carry});
        EXPECT_THAT(said, HasSubstr("the data that its launches started from"));
        const std::string everything = page.everything();
        for (const std::string& text : paths) EXPECT_EQ(everything.find(text), std::string::npos) << text;
        for (const std::string& text : secrets)
            EXPECT_EQ(everything.find(text) != std::string::npos, carry == "all") << text;

        const auto ran = page.run();
        EXPECT_EQ(ran->setup.launch, 1);
        EXPECT_EQ(ran->verdict.findings.at(0).kind, FindingKind::OutOfBounds);
        expect_same_run(*ran, *wanted);
        EXPECT_EQ(ran->listing.lines.at(1).text, wanted->listing.lines.at(1).text);
        for (const auto kind : {scene::ViewKind::Occupancy, scene::ViewKind::Warps, scene::ViewKind::Host})
            EXPECT_EQ(facts_of(ran, {.kind = kind}), facts_of(wanted, {.kind = kind}));
        const capture::Capture& program = *ran->scene->capture();
        EXPECT_EQ(capture::line_text(program, program.calls.at(0).where).substr(0, 28), "cudaMalloc(&d, sizeof host);");
    }
}

TEST_F(Pages, ACaptureOfLinkedFilesKeepsWhatItsKernelsCall) {
    create_directory(folder.path() / "lib");
    const std::string library = folder.write("lib/main.cu", R"(__device__ int unused_secret(int v) { return v * 77; }
__device__ int plus_one(int v) { return v + 1; }
static __global__ void fill(int* a) { a[threadIdx.x] = 5; }
void fill_in_library(int* a) { fill<<<1, 4>>>(a); }
)");
    const std::string program = folder.write("main.cu", R"(extern __device__ int plus_one(int v);
__device__ int halve(int v) { return v / 2; }
__device__ int (*chosen)(int) = halve;
void fill_in_library(int* a);
static __global__ void fill(int* a) { a[threadIdx.x] = chosen(plus_one(a[threadIdx.x])); }
int main() {
    int* a;
    cudaMalloc(&a, 16);
    fill_in_library(a);
    fill<<<1, 4>>>(a);
    return cudaDeviceSynchronize();
}
)");
    const std::string saved = folder.path() / "saved.glcap";
    const Answer captured = run_gridlens({"capture", program, library, "--save", saved});
    ASSERT_EQ(captured.status, 0) << captured.err;
    const WrittenPage page = page_of({saved, "--carry", "state"});
    for (const std::string& text : Arguments{folder.path(), "unused_secret"})
        EXPECT_EQ(page.everything().find(text), std::string::npos) << text;
    Control control;
    run::Runner runner(page.tools.tools());
    for (const auto& [launch, value] : {std::pair(0U, 5), {1U, 3}}) {
        const auto ran = runner.run(page.scene(), {.launch = launch}, control);
        EXPECT_EQ(ran->record.cells.values[0]->cell<int>(3), value);
        EXPECT_THAT(ran->listing.source.text, HasSubstr("static __global__ void fill"));
    }
}

TEST_F(Pages, StoredCapturesOfEveryFormatRun) {
    for (const char* name :
         {"capture_format_1", "capture_format_2", "capture_format_3", "capture_format_4", "stored/varied"}) {
        SCOPED_TRACE(name);
        const std::string saved = source_folder() / ("tests/data/" + std::string(name) + ".glcap");
        const WrittenPage page = page_of({saved, "--carry", "state"});
        Simulation desktop({.name = saved});
        run::Runner runner(page.tools.tools());
        const auto carried = page.scene();
        ASSERT_EQ(carried->launch_count(), desktop.scene->launch_count());
        for (std::size_t& launch = desktop.state.setup.launch = 0; launch < carried->launch_count(); ++launch)
            expect_same_run(*runner.run(carried, desktop.state.setup, desktop.control), *desktop.outcome());
    }
}

}  // namespace
}  // namespace gridlens::test
