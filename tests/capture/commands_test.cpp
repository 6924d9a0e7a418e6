// gridlens capture and gridlens check, as they are typed.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "app/batch/grading.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "tests/app/command_line.h"

namespace gridlens::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(CaptureCommand, ReportsSavesAndTakesNamesAsText) {
    const Scratch folder;
    const auto in = [&folder](const char* name) { return (folder.path() / name).string(); };
    std::filesystem::create_directory(in("my $(headers)"));
    folder.write("my $(headers)/twice.cuh", "\n__global__ void twice(int* data) {\n    data[threadIdx.x] *= 2;\n}\n");
    const std::string source =
        folder.write("prög `touch x` \"1\".CU",
                     "\xEF\xBB\xBF#include \"twice.cuh\"\r\nint main(int argc, char** argv) {\r\n"
                     "    int* d;\r\n    cudaMallocManaged(&d, N * 4); for (int i = 0; i < N; ++i) d[i] = i;\r\n    "
                     "twice<<<1, 8>>>(d);\r\n    return argc + "
                     "argv[2][2];\r\n}");
    const Answer run = run_gridlens({"capture", source, "-I", in("my $(headers)"), "-D", "N=2 * 3", "--report",
                                     in("r.json"), "--save", in("run.glcap"), "--", "a b", "--save"});
    EXPECT_EQ(run.status, 1) << run.err;
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(
        run.err,
        HasSubstr("twice.cuh:3: error: out-of-bounds in launch 0: 2 indices are outside the array `data`. Thread 6"));
    const auto report = nlohmann::json::parse(read_file(in("r.json")));
    EXPECT_EQ(report["program_exit"], 3 + 's');
    EXPECT_EQ(report["launches"][0]["threads"]["launched"], 8);
    EXPECT_EQ(report["findings"][0]["buffer"], "data");
    EXPECT_EQ(report["findings"][0]["elements"], 2);
    EXPECT_EQ(report["calls"][1]["line"], 5);

    EXPECT_THAT(run_gridlens({"capture", source, "--save", source}).err, HasSubstr("would be written over"));
    EXPECT_EQ(run_gridlens({"capture", source, "--report", "-"}).status, 2);
    const Answer broken = run_gridlens({"capture", source});
    EXPECT_EQ(broken.status, 2);
    EXPECT_THAT(broken.err, HasSubstr(source + ":1:"));

    std::filesystem::remove(source);
    std::filesystem::remove_all(in("my $(headers)"));
    EXPECT_EQ(run_gridlens({"capture", in("run.glcap"), "--allow", "out-of-bounds", "--scene", in("s.toml")}).status,
              0);
    EXPECT_EQ(run_gridlens({"inspect", in("s.toml"), "--set", "data_size=8"}).status, 0);
    const Answer again = run_gridlens({"inspect", in("run.glcap"), "--thread", "7", "--report", "-"});
    EXPECT_EQ(nlohmann::json::parse(again.out)["findings"], report["findings"]);
    EXPECT_EQ(nlohmann::json::parse(again.out)["thread"]["state"], "out-of-bounds");
    EXPECT_EQ(run_gridlens({"figure", in("run.glcap"), "--carry", "state", "-o", in("f.png")}).status, 0);
    EXPECT_EQ(run_gridlens({"inspect", in("f.png")}).status, 1);
}

TEST(CaptureCommand, ItsSceneCarriesHeadersAndDefines) {
    const Scratch folder;
    const auto include = folder.write("include/step.h", "#ifndef STEP\n#define STEP 1\n#endif\n").parent_path();
    const std::string scene = folder.path() / "s.toml", source = folder.write("src/p.cu", R"(#include <step.h>
__global__ void fill(int* data) { data[threadIdx.x * STEP] = 1; }
int main() { int* d; cudaMalloc(&d, 32); fill<<<1, 8>>>(d); })");
    EXPECT_EQ(run_gridlens({"capture", source, "-I", include, "-D", "STEP=2", "--scene", scene}).status, 1);
    std::filesystem::remove_all(include);
    EXPECT_THAT(run_gridlens({"inspect", scene}).out, HasSubstr("4 indices are outside the array `data`"));
}

TEST(CaptureCommand, ItsFileMakesFiguresOfEveryLaunch) {
    const Scratch folder;
    const std::string capture = source_folder() / "tests/data/capture_format_1.glcap";
    const Answer run = run_gridlens(
        {"figure", capture, "--steps", "launch", "--size", "1280x720", "-o", folder.path() / "f.svg", "--report", "-"});
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_GE(nlohmann::json::parse(run.out)["files"].size(), 4);
    EXPECT_THAT(run_gridlens({"figure", capture, "--grid", "up", "-o", folder.path() / "g.svg"}).err,
                HasSubstr("keeps its grid"));
    EXPECT_THAT(run_gridlens({"sweep", capture, "--vary", "n=1..2"}).err, HasSubstr("no slider"));
}

std::string submission(std::string_view guard, std::string_view ending) {
    return std::string("__global__ void third(float* x, int n) { int i = threadIdx.x; ")
        .append(guard)
        .append(R"( x[i] = i / 3.0f; }
int main() { int n; float* x; if (scanf("%d", &n) != 1) return 1; cudaMallocManaged(&x, n * 4); third<<<1, 8>>>(x, n);
cudaDeviceSynchronize(); )")
        .append(ending)
        .append(" }");
}

TEST(CheckCommand, GradesEachSubmissionOnItsOwn) {
    const Scratch folder, files;
    const char* const print = R"(printf("last: %.7f\n", x[n - 1]);)";
    folder.write("=good.cu", submission("if (i < n)", print));
    folder.write("broken.cu", "int main() { oops }");
    folder.write("crash.cu", submission("if (i < n)", std::string(print) + "*(volatile int*)0 = 0;"));
    folder.write("host.c", "int main(void) { puts(\"last: 1.33333\"); }");
    folder.write("library.cu", "#include <cufft.h>\nint main() { cufftDestroy(0); }");
    folder.write("zed.zip", "PK");
    folder.write("notes.txt", "not a submission");
    std::filesystem::create_directory(folder.path() / "unguarded, wrong");
    folder.write("unguarded, wrong/main.cu", submission("", R"(printf("last: %f\n", x[0]);)"));
    const std::string csv = files.path() / "grades.csv";
    const Answer run = run_gridlens({"check", folder.path(), "--expect", files.write("out", "last: 1.33333\r\n"),
                                     "--stdin", files.write("in", "5"), "--csv", csv});
    EXPECT_EQ(run.status, 1) << run.err;
    EXPECT_THAT(run.out, HasSubstr("1 of 7 submissions passes, and 1 could not be judged."));
    EXPECT_THAT(
        split(read_file(csv), '\n'),
        ElementsAre("submission,result,compiled,launches,output_matches,findings,not_checked,reason\r",
                    StartsWith("'=good.cu,pass,yes,1,yes,,"),
                    testing::AllOf(StartsWith("broken.cu,fail,no,0,no,,"), HasSubstr("oops")),
                    testing::AllOf(StartsWith("crash.cu,fail,yes,1,yes,,"), HasSubstr("segmentation fault")),
                    testing::AllOf(StartsWith("host.c,fail,yes,0,yes,,"), HasSubstr("launches no kernel")),
                    testing::AllOf(StartsWith("library.cu,unsupported,no,0,no,,"), HasSubstr("cuFFT")),
                    StartsWith("\"unguarded, wrong\",fail,yes,1,no,out-of-bounds,"), StartsWith("zed.zip,fail,no,0,")));
    EXPECT_THAT(run_gridlens({"check", files.path()}).err, HasSubstr("no submissions"));
}

TEST(CheckCommand, NamesStayText) {
    const auto cell = [](const char* name) {
        const batch::Grade grade = {.name = name};
        const std::string row = split(batch::grades_csv({&grade, 1}), '\n')[1];
        return row.substr(0, row.find(",fail"));
    };
    for (const char* name : {"+1.cu", "-a.cu", "@x.cu", " =x.cu", "007", "1e5", "3-4", "mar-1"})
        EXPECT_EQ(cell(name), std::string("'") + name);
    for (const char* name : {"007.cu", "alice2", "bob-smith"}) EXPECT_EQ(cell(name), name);
    EXPECT_EQ(cell("=\"a\",b.cu"), "\"'=\"\"a\"\",b.cu\"");
}

}  // namespace
}  // namespace gridlens::test
