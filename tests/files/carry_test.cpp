// A figure carries what redraws its own state, and nothing else unless the user asks.
#include <gmock/gmock.h>

#include "app/figure_file/carried.h"
#include "app/figure_file/png.h"
#include "app/scene/listing.h"
#include "app/scene_file/scene_file.h"
#include "gpu/capture/format/capture.h"
#include "gpu/platform/files.h"
#include "tests/app/command_line.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;

/// Whatever must stay out of a figure has SECRET in it.
class Carry : public testing::Test {
protected:
    std::string in(const char* name) const { return folder.path() / name; }

    /// A scene that launches `kernel` on two buffers, with `rest` at its end.
    std::string scene_around(const std::string& code, const std::string& kernel = "k", const std::string& rest = "") {
        folder.write("k.cu", code);
        return folder.write("class.toml", "# SECRET comment\nsummary = 'SECRET'\nsource = '" + in("k.cu") + R"('
[sliders]
n = { value = 20 }
[buffers]
weights = { shape = ["n"], fill = "index" }  # SECRET
data = { shape = ["n"] }
[[launch]]
kernel = ")" + kernel + R"("
grid = [2]
block = [16]
args = ["weights", "data", "n"]
)" + rest);
    }

    /// Makes a.svg, and gives the scene that it carries.
    std::string carried(const std::string& scene, Arguments options = {}) {
        options.insert(options.begin(), {"figure", scene, "-o", in("a.svg")});
        const Answer answer = run_gridlens(options);
        EXPECT_EQ(answer.status, 0) << answer.err;
        said = answer.out;
        const std::string svg = read_file(in("a.svg"));
        return svg.find("gridlens-scene") == std::string::npos ? "" : figure_file::carried_scene(svg, "a.svg").value();
    }

    /// The figure must keep every secret, and give the same run as the scene.
    void expect_clean(const std::string& scene, const Arguments& options = {}) {
        const std::string text = carried(scene, options);
        ASSERT_NE(text, "") << said;
        EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("SECRET"), HasSubstr(folder.path().string()))));
        const auto run_of = [](const std::string& name, Arguments more) {
            more.insert(more.begin(), {"inspect", name, "--block", "0", "--thread", "3", "--report", "-"});
            const Json report = run_gridlens(more).json();
            return Json{report.at("launches"), report.at("findings"), report.at("thread")};
        };
        EXPECT_EQ(run_of(in("a.svg"), {}), run_of(scene, options));
    }

    void expect_same_picture() {
        EXPECT_EQ(run_gridlens({"figure", in("a.svg"), "-o", in("b.svg")}).status, 0);
        EXPECT_TRUE(read_file(in("a.svg")) == read_file(in("b.svg")));
    }

    static constexpr const char* copy_kernel = R"(__global__ void k(const float* weights, float* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;  // one each
    if (i < n) data[i] = weights[i];
}
)";
    /// They keep what is beyond them out of the code card.
    const std::string blank_lines = std::string(80, '\n');
    Scratch folder;
    std::string said;
};

TEST_F(Carry, NoOtherPinAndNoHiddenAnswer) {
    const std::string scene = scene_around(copy_kernel, "k", R"(
[[pin]]
caption = "First"
set = { n = 7 }
[[pin]]
text = "Look."
[pin.exercise]
ask = "Mend `k` for {n} elements."
solution = "// SECRET"
working = "SECRET"
[[pin]]
[pin.question]
vary = { m = "3..3" }
ask = "What is {m} more than `n`?"
answer = "n + m + 0 * 424242"
working = "SECRET"
[[pin]]
caption = "SECRET"
)");
    expect_clean(scene, {"--pin", "1"});
    EXPECT_THAT(said,
                HasSubstr("carries this state and the code that its kernels need, some of which"));  // the signature
    expect_same_picture();
    EXPECT_THAT(carried(scene, {"--pin", "2"}),
                AllOf(HasSubstr("Mend `k` for 20 elements."), Not(HasSubstr("SECRET"))));
    EXPECT_THAT(carried(scene, {"--pin", "3"}),
                AllOf(HasSubstr("What is 3 more"), Not(HasSubstr("SECRET")), Not(HasSubstr("424242"))));
    EXPECT_THAT(carried(scene, {"--pin", "4", "--parts", "code,memory"}), Not(HasSubstr("SECRET")));

    carried(scene, {"--carry", "all"});
    EXPECT_THAT(said, HasSubstr("4 pins with any answers and solutions"));
    EXPECT_TRUE(scene_file::load(in("a.svg")).deck == scene_file::load(scene).deck);
}

TEST_F(Carry, OnlyWhatTheKernelNeedsOfTheHeadersThatWereTaken) {
    std::filesystem::create_directory(in("lib"));
    folder.write("marks.h", "SECRET");
    folder.write("lib/other.h", "int SECRET;");
    folder.write("lib/table.inc", "1, 2,\n3, 4  // SECRET\n");
    folder.write("lib/util.h", R"(// SECRET
#ifndef UTIL_H
#define UTIL_H
#define KEY "SECRET"
#define BOTH __host__ __device__
#define TWICE(x) /* SECRET */ \
    ((x) * 2)
#if LEVEL > 1
#include "other.h"
#endif
__constant__ int table[] = {
#include "table.inc"
};
BOTH inline float scaled(float x, int i) { return TWICE(x) + table[i % 4]; }
__device__ float unused(float x) { return x + sizeof("SECRET"); }
#endif
)");
    expect_clean(scene_around(R"(#define LEVEL 1
#include "lib/util.h"
#if 0
#include "marks.h"
#endif
__global__ void k(const float* weights, float* data, int n) {
    if (threadIdx.x < n) data[threadIdx.x] = scaled(weights[threadIdx.x], threadIdx.x);
}
)"));
    EXPECT_THAT(said, HasSubstr("parts of the headers lib/table.inc, lib/util.h."));
    expect_same_picture();
}

TEST_F(Carry, NoHostCodeOrOtherKernelThatIsOutOfThePicture) {
    folder.write("host.h", "inline int SECRET_host() { return 0; }");
    expect_clean(scene_around("/* SECRET\n */\n#include \"" + in("host.h") + "\"\n" + R"(#include <vector>
using namespace std;
const float weights[] = {sizeof("SECRET")};
vector<const char*> data = {"SECRET"};
namespace maths {
constexpr int bias = 3, spare = 4;
enum Mode { Plain, Biased };
struct Pair { float a, b; __device__ Pair& operator=(const Pair& other); };
__device__ Pair& Pair::operator=(const Pair& other) { a = other.a; b = other.b; return *this; }
void SECRET_print() {}
__device__ Pair operator+(Pair l, Pair r) { return {l.a + r.a, l.b + r.b}; }
)" + blank_lines + R"(template <class T, int N = 2>
__global__ void __launch_bounds__(32 * bias) k(const T* weights, T* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Pair p;
    p = Pair{1, 2} + Pair{3, bias};
    if (i < n) data[i] = weights[i] * N + p.b + Biased;
}
}
)" + blank_lines + R"(__global__ void SECRET_solution(float* data) { data[0] = 1; }
int main() {
#pragma message("SECRET")
    puts("SECRET");
    maths::k<float><<<2, 16>>>(weights, nullptr, SECRET_host());
}
)"));
    EXPECT_THAT(said, HasSubstr("some of which is not in the picture"));
}

TEST_F(Carry, NoKernelOfAnotherLaunchThatIsOutOfThePicture) {
    const std::string code = copy_kernel + blank_lines + "__global__ void SECRET(float* v) { v[threadIdx.x] = 1; }\n" +
                             blank_lines + "__global__ void fill(int* v) { v[threadIdx.x] = 7; }\n" + blank_lines;
    const std::string scene = scene_around(code, "k", R"(
[[launch]]
kernel = "SECRET"
grid = [1]
block = [20]
args = ["data"]
[[launch]]
kernel = "fill"
grid = [1]
block = [8]
args = ["apart"]
[buffers.apart]
shape = [8]
)");
    for (const auto& [launch, kernel] : {std::pair("0", "k"), {"2", "fill"}}) {
        EXPECT_THAT(carried(scene, {"--launch", launch}), Not(HasSubstr("SECRET")));
        const Json report = run_gridlens({"inspect", in("a.svg"), "--report", "-"}).json();
        ASSERT_EQ(report.at("launches").size(), 1);
        EXPECT_EQ(report.at("launches").at(0).at("kernel"), kernel);
    }
    // This launch starts from what the first one wrote.
    EXPECT_EQ(carried(scene, {"--launch", "1"}), "");
    EXPECT_THAT(said, HasSubstr("a kernel that is not in the picture"));
    EXPECT_THAT(carried(scene, {"--launch", "1", "--carry", "state"}), HasSubstr("data[i] = weights[i]"));
}

TEST_F(Carry, NoBranchOfASwitchThatIsNotShown) {
    const std::string scene = scene_around(R"(__global__ void k(const float* weights, float* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef mended  // SECRET
    const bool SECRET = i < n;
    if (SECRET) data[i] = weights[i];
#else
    data[i] = weights[i];
#endif
}
)",
                                           "k", R"(
[switches]
mended = { value = false }
[[pin]]
[pin.beside]
set = { mended = true }
)");
    expect_clean(scene);
    expect_same_picture();
    EXPECT_THAT(run_gridlens({"inspect", in("a.svg"), "--set", "mended=1"}).err, HasSubstr("left out of the figure"));
    EXPECT_THAT(carried(scene, {"--pin", "1"}), HasSubstr("if (SECRET)"));
    expect_same_picture();
}

TEST_F(Carry, NoLooseTextOfAFragment) {
    const std::string code = std::string("SECRET notes\n") + copy_kernel + "cudaMalloc(&SECRET, 4);\n";
    expect_clean(folder.write("pasted.toml", "fragment = true\n" + read_file(scene_around(code))));
    expect_same_picture();
}

TEST_F(Carry, NothingWhereThePictureHasNoCodeOrTheUserSaysSo) {
    const std::string scene = scene_around(copy_kernel);
    EXPECT_EQ(carried(scene, {"--parts", "threads,memory"}), "");
    EXPECT_THAT(said, AllOf(HasSubstr("nothing, because the picture shows no code"), HasSubstr("--carry state")));
    EXPECT_THAT(carried(scene, {"--parts", "threads,memory", "--carry", "state"}),
                AllOf(HasSubstr("data[i] = weights[i];"), Not(HasSubstr("one each"))));
    EXPECT_EQ(carried(scene, {"--carry", "none"}), "");
    EXPECT_THAT(run_gridlens({"inspect", in("a.svg")}).err, HasSubstr("carries no scene"));
}

TEST_F(Carry, NothingWhereTheKernelNeedsAFileOutsideTheFolder) {
    const Scratch elsewhere;
    const std::string header = elsewhere.write("k.h", copy_kernel);
    EXPECT_EQ(carried(scene_around("#include \"" + header + "\"\n")), "");
    EXPECT_THAT(said, HasSubstr("nothing, because"));
}

TEST_F(Carry, AProgramsSourceAndDataOnlyWhenAsked) {
    const std::string program = folder.write("prog.cu", R"(#include <cstdio>
__global__ void twice(int* v) { v[threadIdx.x] *= 2; }
int main() {
    int *v, values[4] = {5, 6, 7, 8};
    cudaMalloc(&v, sizeof values);
    cudaMemcpy(v, values, sizeof values, cudaMemcpyHostToDevice);
    twice<<<1, 4>>>(v);
    twice<<<1, 4>>>(v);
    cudaMemcpy(values, v, sizeof values, cudaMemcpyDeviceToHost);
    cudaFree(v);
}
)");
    ASSERT_EQ(run_gridlens({"capture", program, "--save", in("run.glcap")}).status, 0);
    EXPECT_EQ(carried(in("run.glcap")), "");
    EXPECT_THAT(said, HasSubstr("the program's source and data"));

    carried(in("run.glcap"), {"--carry", "state", "--launch", "1"});
    const scene::Scene opened = scene_file::load(in("a.svg"));
    EXPECT_EQ(opened.capture()->files.at(0).name, "prog.cu");
    EXPECT_EQ(opened.title, "prog.cu");
    EXPECT_EQ(opened.capture()->launches.at(0).job, nullptr);
    EXPECT_EQ(opened.capture()->launches.at(1).job->buffers.at(0).contents->cell<int>(0), 10);
}

TEST_F(Carry, ALessonsFigureRedrawsItself) {
    for (const char* lesson : {"vector-add", "block-sums"}) {
        EXPECT_THAT(carried(lesson, {"--pin", "2"}), Not(HasSubstr("[[pin]]")));
        expect_same_picture();
    }
}

// Pillow refuses a PNG with a text chunk that unpacks to more than 1 MiB.
TEST_F(Carry, ALargeSceneIsInNoTextChunk) {
    const auto second_chunk = [](std::size_t bytes) {
        constexpr std::size_t type_at = 37;  // after the signature, IHDR, and the chunk's length
        return figure_file::encode_png(std::array{0xFF000000U}, 1, 1, std::string(bytes, ' ')).substr(type_at, 4);
    };
    EXPECT_EQ(second_chunk(1'000'000), "iTXt");
    EXPECT_EQ(second_chunk(1'000'001), "glSc");
}

TEST_F(Carry, StoredFiguresOpenWhole) {
    for (const char* name : {"figure_of_one_state.png", "figure_of_large_scene.png"}) {
        const std::string file = source_folder() / "tests/data/stored" / name;
        const Json report = run_gridlens({"inspect", file, "--engine", "cpu", "--report", "-"}).json();
        EXPECT_EQ(report.at("launches").at(0).at("threads").at("out_of_bounds"), 12) << name;
        EXPECT_EQ(report.at("findings").at(0).at("line"), 10) << name;
    }
    const scene::Scene cut = scene_file::load(source_folder() / "tests/data/stored/figure_of_one_state.png");
    EXPECT_EQ(scene::listing_of(cut, cut.deck.current.state.setup.values).lines.size(), 18);
}

}  // namespace
}  // namespace gridlens::test
