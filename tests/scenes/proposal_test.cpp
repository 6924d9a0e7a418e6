// Proposals for bare kernels, and how they follow edits.
#include "app/guess/proposal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "app/guess/buffers.h"
#include "app/native/open.h"
#include "app/native/tools.h"
#include "app/run/lessons.h"
#include "app/run/runner.h"
#include "app/scene/plan.h"
#include "tests/app/command_line.h"

namespace gridlens::guess {
namespace {

using test::complaint;
using test::with;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

scene::Scene proposed(const std::string& text) {
    test::use_build_cache();
    Control control;
    return propose_scene({"pasted.cu", text}, native::tools().compiler, control);
}

std::optional<scene::Scene> refitted(const scene::Scene& scene, std::string_view from, std::string_view to) {
    test::use_build_cache();
    Control control;
    return refit(scene::with_code(scene, with(scene.code, from, to)), native::tools().compiler, control);
}

/// "out-of-bounds c" for each.
std::vector<std::string> findings_in(const scene::Scene& scene, const scene::Values& changes = {}) {
    scene::Setup setup = scene.deck.current.state.setup;
    for (const auto& [name, value] : changes) setup.values.at(name) = value;
    Control control;
    const auto outcome = run::Runner(native::tools()).run(std::make_shared<scene::Scene>(scene), setup, control);
    std::vector<std::string> found;
    found.reserve(outcome->verdict.findings.size());
    for (const findings::Finding& finding : outcome->verdict.findings)
        found.push_back(fmt::format("{} {}", findings::name_of(finding.kind), finding.array));
    return found;
}

/// A scene for each kernel of a file in tests/data/kernels.
std::map<std::string, scene::Scene> one_by_one(const std::string& file) {
    test::use_build_cache();
    Control control;
    const scene::SourceCode code = {file, read_file(test::source_folder() / "tests/data/kernels" / file)};
    Compiled compiled =
        compile_kernels({.source_name = file, .code = code.text, .fragment = true}, native::tools().compiler, control);
    std::map<std::string, scene::Scene> scenes;
    for (const KernelFacts& kernel : compiled.kernels) {
        std::vector<std::string> remarks;
        scene::Draft draft = guess_setup({compiled.program, kernel, control}, remarks);
        draft.fragment = true;
        (scenes[bare_name(kernel.name)] = scene::scene_of(draft, code)).remarks = remarks;
    }
    return scenes;
}

/// "a[rows][cols] c[n]? <<<grid; block>>>", where ? marks a guessed size.
std::string outline(const scene::Scene& scene) {
    const scene::Draft draft = scene::draft_of(scene);
    std::string text;
    for (const scene::BufferDraft& buffer : draft.buffers)
        text += fmt::format("{}[{}]{} ", buffer.name, fmt::join(buffer.shape, "]["), buffer.guessed ? "?" : "");
    return text + fmt::format("<<<{}; {}>>>", fmt::join(draft.launches[0].grid, ", "),
                              fmt::join(draft.launches[0].block, ", "));
}

TEST(Proposal, CorrectKernelsHaveNoFinding) {
    const auto scenes = one_by_one("correct.cu");
    EXPECT_EQ(scenes.size(), 38);
    for (const auto& [name, scene] : scenes)
        EXPECT_THAT(findings_in(scene), IsEmpty()) << name << ": " << outline(scene);
    const std::map<std::string, std::string> expected = {
        {"saxpy", "x[n] y[n] <<<(n + bx - 1) / bx; bx>>>"},
        {"misnamed", "out[cols][rows] <<<(rows + bx - 1) / bx, (cols + by - 1) / by; bx, by>>>"},
        {"transpose", "in[p][q] out[q][p] "},
        {"sgemm", "A[M][K] B[K][N] C[M][N] <<<(M + bx - 1) / bx, "},
        {"tiled", "a[m][k] b[k][n] c[m][n] <<<(n + 15) / 16, (m + 15) / 16; 16, 16>>>"},
        {"tall_tiles", "<<<(width + 31) / 32, (height + 31) / 32; 32, 8>>>"},
        {"flat", "c[rows][cols] <<<(rows * cols + bx - 1) / bx; bx>>>"},
        {"strided", "v[count] <<<gx; bx>>>"},
        {"reduce_pairs", "in[n] sums[(n + 2 * bx - 1) / (2 * bx)]? "},
        {"halo", "in[gx * 128 + 6]? out[gx * 128]? <<<gx; 128>>>"},
        {"grey", "out[h][w] rgb[h][w * 3] "},
        {"spmv", "start[rows + 1]? "},
        {"square", "out[bx]? in[bx]? <<<1; bx>>>"},
        {"board", "cells[30][48]? "},
        {"row_a_block", "<<<rows; cols>>>"},
        {"reverse", "d[n] <<<1; n>>>"},
        {"column_major", "A[k][m] B[n][k] C[n][m] "},
        {"one_block", "a[n] c[n] <<<1; n>>>"},
        {"with_rows", "a[16][16]? "},
        {"volume", "cells[nz][ny][nx] "},
        {"pitched", "image[height][width] "},
        {"row_maxima", "in[rows][cols] out[rows] <<<rows; bx>>>"},
        {"chunks", "v[n] "},
        {"coarse", "v[n] <<<(n + 4 * bx - 1) / (4 * bx); bx>>>"}};
    for (const auto& [name, text] : expected) EXPECT_THAT(outline(scenes.at(name)), HasSubstr(text)) << name;
    EXPECT_EQ(scenes.at("reduce_pairs").launches[0].shared.text, "bx * 4");
    EXPECT_THAT(findings_in(scenes.at("gather"), {{"stride", 17}, {"offset", 60}, {"gx", 9}}), IsEmpty());
    EXPECT_THAT(findings_in(scenes.at("histogram"), {{"size", 5000}}), IsEmpty());
}

TEST(Proposal, FaultsAgainstAStatedSizeShow) {
    const auto scenes = one_by_one("faulty.cu");
    const std::map<std::string, std::string> expected = {
        {"no_check", "out-of-bounds c"},          {"one_too_many", "out-of-bounds c"},
        {"no_check_2d", "out-of-bounds c"},       {"half_checked", "out-of-bounds c"},
        {"past_the_edges", "out-of-bounds in"},   {"difference", "out-of-bounds in"},
        {"unguarded_product", "out-of-bounds C"}, {"unguarded_load", "out-of-bounds in"},
        {"no_atomic", "write-race total"},        {"block_stride", "write-race c"},
        {"indices_swapped", "write-race c"},      {"check_reversed", "out-of-bounds c"},
        {"no_block_size", "write-race c"},        {"flat_block_size", "write-race c"},
        {"plus_for_times", "write-race c"},       {"other_block_size", "unwritten c"},
        {"second_half_forgotten", "unwritten c"}};
    for (const auto& [name, finding] : expected) EXPECT_THAT(findings_in(scenes.at(name)), Contains(finding)) << name;
    EXPECT_THAT(findings_in(scenes.at("no_check"), {{"n", 128}}), IsEmpty());
    EXPECT_THAT(findings_in(scenes.at("other_block_size"), {{"by", 8}}), IsEmpty());
    for (const char* name : {"block_stride", "no_block_size", "flat_block_size", "plus_for_times"})
        EXPECT_THAT(outline(scenes.at(name)), HasSubstr("a[n] c[n] <<<(n + bx - 1) / bx; bx>>>")) << name;
    EXPECT_THAT(outline(scenes.at("unguarded_product")), HasSubstr("A[M][K] B[K][N] C[M][N]"));
}

/// The kernel's name, its outline() and its remarks.
std::string described(const scene::Scene& scene) {
    return fmt::format("{} {} {}", scene.launches[0].kernel, outline(scene), fmt::join(scene.remarks, " "));
}

TEST(Proposal, RespectsTilesTemplatesAndBounds) {
    const auto scenes = one_by_one("tiled.cu");
    const std::map<std::string, std::vector<std::string>> expected = {
        {"square_tiles", {"c[width][width] ", "; 16, 16>>>", "`width` is a multiple of 16."}},
        {"flat_block", {"flat_block<8> out[rows][cols] in[rows][cols] <<<(rows + 7) / 8, (cols + 7) / 8; 64, 1>>>"}},
        {"columns", {"columns<16, 16, 4, 4> A[M][K] B[K][N] C[M][N] <<<(N + 15) / 16, (M + 15) / 16; 64, 1>>>"}},
        {"squares",
         {"squares<float, 32, 32, 8, 4, 4> A[M][K] B[K][N] C[M][N] <<<(N + 31) / 32, (M + 31) / 32; 64, 1>>>",
          "has no bounds checks, so the proposal assumes that `M` is a multiple of 32, `N` of 32, and `K` of 8."}},
        {"warp_tiles", {"out[M][N] <<<(N + 63) / 64, (M + 63) / 64; 128, 1>>>"}},
        {"asserted", {"asserted<96, 8> v[n] ", "; 96>>>", "`n` is a multiple of 8."}},
        {"vector_rows", {"m[rows][cols] sums[rows] ", "`cols` is a multiple of 4."}},
        {"all_warps", {"<<<1; 1024>>>"}},
        {"rounds_of_rows", {"<<<gx, 1; "}},
        {"short_rows", {"<<<1, 1; bx, by>>>"}},
        {"bounded", {"out[height][width] "}}};
    EXPECT_EQ(scenes.size(), expected.size());
    for (const auto& [name, parts] : expected) {
        EXPECT_THAT(findings_in(scenes.at(name)), IsEmpty()) << described(scenes.at(name));
        for (const std::string& part : parts) EXPECT_THAT(described(scenes.at(name)), HasSubstr(part));
    }
    EXPECT_THAT(scenes.at("flat_block").remarks, IsEmpty());
    EXPECT_THAT(findings_in(scenes.at("squares"), {{"M", 40}}), Contains("out-of-bounds C"));
}

TEST(Proposal, AssumesNothingThatHidesAFault) {
    const auto scenes = one_by_one("tiled_faulty.cu");
    const std::map<std::string, std::string> expected = {{"unchecked_loads", "out-of-bounds A"},
                                                         {"unchecked_store", "out-of-bounds C"},
                                                         {"unchecked_inner", "out-of-bounds B"},
                                                         {"wrong_row_length", "out-of-bounds B"},
                                                         {"no_second_barrier", "read-write-race b"},
                                                         {"flat_unchecked", "out-of-bounds out"},
                                                         {"ragged_rows", "misaligned m"}};
    for (const auto& [name, finding] : expected)
        EXPECT_THAT(findings_in(scenes.at(name)), Contains(finding)) << described(scenes.at(name));
}

TEST(Proposal, FollowsTheFilesOwnLaunch) {
    const auto scenes = one_by_one("hosted.cu");
    const std::map<std::string, std::string> correct = {
        {"pairs", "v[count] <<<(count + 255) / 256; 128>>> `pairs` follows the launch on line 78."},
        {"pixels", "image[n] <<<(n + bx - 1) / bx; bx>>>"},
        {"flip", "flip<float, 12> in[rows][cols] out[cols][rows] <<<(cols + 11) / 12, (rows + 11) / 12; 12, 12>>>"},
        {"windows", "in[length] out[length - window + 1] "},
        {"counted_tiles", "out[M][N] <<<(M + 7) / 8 * ((N + 7) / 8); 64>>>"},
        {"exact", "`n` is a multiple of 128."},
        {"checked", "`n` is a multiple of 128."},
        {"lone_block", "v[n] "},
        {"clear_range", "v[last + 1]? "},
        {"by_groups", "v[groups][each] <<<groups; each>>>"},
        {"in_tiles", "`length` is a multiple of 32."},
        {"with_bias", "v[total] bias[width] <<<(total + width - 1) / width; width>>>"},
        {"one_per_element", "v[n] <<<1; n>>>"},
        {"too_many",
         "on line 84, so the proposal has another block. The block has 128 threads, and the kernel allows 64."}};
    for (const auto& [name, text] : correct) {
        EXPECT_THAT(findings_in(scenes.at(name)), IsEmpty()) << described(scenes.at(name));
        EXPECT_THAT(described(scenes.at(name)), HasSubstr(text));
    }
    const auto value = [&](const char* kernel, const char* name) {
        return scenes.at(kernel).deck.current.state.setup.values.at(name);
    };
    EXPECT_EQ(value("pixels", "bx"), 96);
    EXPECT_EQ(value("windows", "window"), 5);
    EXPECT_LT(value("lone_block", "n"), 128);
    EXPECT_EQ(scenes.at("flip").launches[0].shared.text, "576");
    EXPECT_THAT(findings_in(scenes.at("no_check")), ElementsAre("out-of-bounds v"));
    EXPECT_THAT(findings_in(scenes.at("short_array")), Contains("out-of-bounds part"));
    EXPECT_THAT(findings_in(scenes.at("elements_for_bytes")), Contains("out-of-bounds tile"));
}

/// A kernel that mixes what limits a launch with what suggests one, and a host function that may launch it wrongly.
std::string random_kernel(const std::string& name, std::mt19937& random) {
    const auto one_of = [&](std::initializer_list<const char*> words) {
        return words.begin()[random() % words.size()];
    };
    const char* bounds = one_of({"", "", "1", "7", "32", "48", "100", "256"});
    const char* tile = one_of({"3", "8", "16", "40", "96", "2048"});
    std::string body;
    for (const char axis : std::string("xyz").substr(0, 1 + random() % 3)) {
        const char* index = one_of({"blockIdx.{0} * blockDim.{0} + threadIdx.{0}", "blockIdx.{0} * {1} + threadIdx.{0}",
                                    "threadIdx.{0}", "blockIdx.{0}"});
        body += fmt::format("int {0} = {1};\n", axis, fmt::format(fmt::runtime(index), axis, tile));
        body += fmt::format(fmt::runtime(one_of({"", "if ({0} >= n) return;\n", "if ({0} >= m) return;\n"})), axis);
        body += fmt::format("i = i * n + {};\n", axis);
    }
    body += fmt::format(
        fmt::runtime(one_of({"", "__shared__ int s[{0}]; s[threadIdx.x] = i;\n",
                             "__shared__ int s[{0}][4][1]; s[threadIdx.x][0][0] = i;\n",
                             "extern __shared__ int d[]; d[threadIdx.x * {0}] = i;\n",
                             "__shared__ int s[11000]; extern __shared__ int d[]; d[n * m] = s[0] = 1;\n"})),
        tile);
    const char* grid = one_of({"1", "n / 64", "(n + 31) / 32", "dim3(n - 50, m)", "dim3(2, 70000)", "n * m"});
    const char* block = one_of({"0", "32", "2048", "n", "64 * m", "dim3(40, 40)", "dim3(n, m)", "dim3(1, 1, 128)"});
    const char* shared = one_of({"0", "256", "n * 4096", "n * m * 512"});
    std::string text =
        fmt::format("__global__ void {} {}(int* out, int n, int m) {{\nint i = 0;\n{}out[i % 4096] = 1;\n}}\n",
                    *bounds != 0 ? fmt::format("__launch_bounds__({})", bounds) : "", name, body);
    if (random() % 2 == 0) return text;
    return text + fmt::format("void run_{0}(int* out, int n, int m) {{ {0}<<<{1}, {2}, {3}>>>(out, n, m); }}\n", name,
                              grid, block, shared);
}

TEST(Proposal, IsAlwaysALegalLaunch) {
    std::mt19937 random(22);
    std::map<std::string, std::string> texts;
    std::string code;
    for (int i = 0; i < 60; ++i) {
        const std::string name = fmt::format("kernel_{}", i);
        code += texts[name] = random_kernel(name, random);
    }
    test::use_build_cache();
    Control control;
    const Compiled compiled = compile_kernels({.code = code, .fragment = true}, native::tools().compiler, control);
    ASSERT_EQ(compiled.kernels.size(), texts.size());
    for (const KernelFacts& kernel : compiled.kernels) {
        SCOPED_TRACE(texts.at(kernel.name));
        std::vector<std::string> remarks;
        scene::Scene scene;
        ASSERT_NO_THROW(scene = scene::scene_of(guess_setup({compiled.program, kernel, control}, remarks), {"k.cu"}));
        Job job;
        ASSERT_NO_THROW(job = scene::plan_of(scene, scene.deck.current.state.setup, compiled.program).job);
        EXPECT_EQ(refusal_of(job.launches[0], *compiled.program).value_or(Refusal()).reason, "") << outline(scene);
    }
}

TEST(Proposal, LeavesOutAKernelThatNoLaunchSuits) {
    const scene::Scene scene = proposed(R"(
__global__ void fixed(int* a) { __shared__ int s[20000]; a[0] = s[threadIdx.x] = 1; }
__global__ void dynamic(int* a) { extern __shared__ int d[]; a[0] = d[threadIdx.x + 19000] = 1; }
__global__ void fine(int* a) { a[threadIdx.x] = 1; }
void run(int* a) { dynamic<<<1, 32, 80000>>>(a); })");
    EXPECT_EQ(scene.launches.size(), 1);
    EXPECT_THAT(scene.remarks, ElementsAre(AllOf(HasSubstr("fixed is left out"), HasSubstr("80,000")),
                                           AllOf(HasSubstr("dynamic is left out"), HasSubstr("80,000"))));
}

std::string sample_kernel(const std::string& file) {
    return read_file(test::source_folder() / "tests/data/kernels" / file);
}

TEST(Proposal, EachSampleKernelGetsItsVerdict) {
    test::use_build_cache();
    std::array<int, 2> counts{};
    for (const auto& entry : std::filesystem::directory_iterator(test::source_folder() / "tests/data/kernels")) {
        const std::string file = entry.path().string();
        if (!file.ends_with(".ok.cu") && !file.ends_with(".bug.cu")) continue;
        const int status = file.ends_with(".bug.cu") ? 1 : 0;
        const test::Answer answer = test::run_gridlens({"inspect", file, "--engine", "cpu"});
        EXPECT_EQ(answer.status, status) << answer.out << answer.err;
        ++counts.at(status);
    }
    EXPECT_THAT(counts, testing::Each(testing::Ge(20)));
}

TEST(Proposal, TakesTheSignaturesSide) {
    const std::map<std::string, std::string> expected = {
        {"transpose.bug.cu", "in[height][width] out[width][height] <<<"},
        {"invert.bug.cu", "img[height][width] <<<"},
        {"product.bug.cu", "A[M][K] B[K][N] C[M][N] <<<"},
        {"gemm_loop.bug.cu", "a[m][k] b[k][n] c[m][n] <<<"},
        {"channels_guard.bug.cu", "pixels[height][width][channels] <<<(width + bx - 1) / bx, (height + by - 1) / by;"},
        {"heat_plane.bug.cu", "next[nz][ny][nx] now[nz][ny][nx] <<<"},
        {"interior.ok.cu", "u[height][width] v[height][width] <<<"},
        {"six_sizes.ok.cu", "A[numARows][numAColumns] B[numAColumns][numBColumns] "}};
    for (const auto& [file, text] : expected) {
        const scene::Scene scene = proposed(sample_kernel(file));
        EXPECT_THAT(outline(scene), HasSubstr(text)) << file;
        std::set<i64> sizes;
        for (const scene::Expression& argument : scene.launches[0].arguments) {
            const auto slider = std::ranges::find(scene.sliders, argument.text, &scene::Slider::name);
            EXPECT_TRUE(slider == scene.sliders.end() || sizes.insert(slider->value).second) << file;
        }
    }
}

TEST(Proposal, AGuessedSizeIsNeverAtFault) {
    const scene::Scene scene = proposed("__global__ void k(int* a) { a[threadIdx.x] = 1; }");
    EXPECT_THAT(findings_in(scene::with_code(scene, with(scene.code, "a[", "a[7 * "))), IsEmpty());
    EXPECT_THAT(findings_in(scene::with_code(scene, with(scene.code, "a[", "a[-1 + (int)"))),
                ElementsAre("out-of-bounds a"));
}

TEST(Proposal, KeepsTheKernelsOfAFragmentFromASlide) {
    const std::string pasted =
        "\uFEFF#define N 48\r\n__global__ void add(int *a,\u00A0int *c) {\r\n"
        "  c[threadIdx.x] = a[threadIdx.x] \u2013 \u2018a\u2019;\r\n}\r\n"
        "__global__ void rows(int** p) { p[0][0] = 1; }\r\n"
        "\u2026\r\ncudaMalloc((void **)&d_a, size);\r\nadd<<<1, N>>>(d_a, d_c);\r\n"
        "__global__ void clear(float* a) { a[blockIdx.x] = 0; }";
    const scene::Scene scene = proposed(pasted);
    EXPECT_THAT(proposal_text(scene),
                AllOf(HasSubstr("bx = 48"), HasSubstr("add<<<1, bx>>>(a, c)"), HasSubstr("c[bx]: unset"),
                      HasSubstr("clear<<<gx, 1>>>(a_2)"), HasSubstr("Lines 6-8 are set aside"),
                      HasSubstr("rows is left out: its parameter p points to pointers")));
    const scene::Scene saved = scene::parse_scene(scene::scene_text(scene, scene.deck), "saved.toml", {});
    EXPECT_THAT(saved.code, HasSubstr("cudaMalloc"));
    EXPECT_EQ(saved.set_aside, scene.set_aside);
    EXPECT_THAT(findings_in(saved), IsEmpty());
}

TEST(Proposal, SaysWhatIsWrongWithTheCode) {
    EXPECT_THAT(complaint([] { proposed("int x;\n"); }), HasSubstr("pasted.cu has no kernel"));
    EXPECT_THAT(complaint([] { proposed("free(p);\n__global__ void k() {\n  y = 1;\n}\n"); }),
                HasSubstr("pasted.cu(3)"));
}

TEST(Proposal, KnowsAWholeProgram) {
    EXPECT_TRUE(is_whole_program("int\nmain (int argc, char** argv)\n{ }"));
    EXPECT_FALSE(is_whole_program("// int main() {}\n/* int main() {} */ auto s = \"int main() {}\"; int domain() {}"));
}

TEST(Proposal, HasAGridForAKernelThatChecksNoBlockIndex) {
    const scene::Scene scene = proposed(R"(__global__ void rows(int (*out)[4], int n) {
    if (threadIdx.y < n) out[blockIdx.x * 2 + threadIdx.y][threadIdx.x] = 1;
})");
    EXPECT_THAT(scene::draft_of(scene).launches,
                testing::ElementsAre(testing::Field(&scene::LaunchDraft::kernel, "rows")));
}

TEST(Refit, AProposalFollowsItsKernel) {
    const scene::Scene scene = proposed(
        "__global__ void k(int* a, int n) {\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) a[i] = "
        "1;\n}\n");
    EXPECT_FALSE(refitted(scene, "= 1", "= 2"));
    EXPECT_THAT(
        findings_in(
            refitted(scene, "if (i < n)", "").value_or(scene::with_code(scene, with(scene.code, "if (i < n)", "")))),
        ElementsAre("out-of-bounds a"));
    EXPECT_THAT(outline(refitted(scene, "a[i] = 1", "a[2 * i] = a[2 * i + 1] = 1").value()), HasSubstr("a[n * 2] "));
    const auto wider = refitted(
        scene, "n) {\n",
        "n, int m) {\n  int j = threadIdx.y + blockIdx.y * blockDim.y;\n  if (j >= m) return;\n  a += j * n;\n");
    EXPECT_THAT(outline(wider.value()), HasSubstr("a[m][n] <<<(n + bx - 1) / bx, (m + by - 1) / by"));
}

TEST(Refit, AProposalKeepsTheSizesThatWereStated) {
    const scene::Scene scene = proposed("__global__ void k(int* a, int* b) { a[threadIdx.x] = b[threadIdx.x]; }");
    scene::Draft draft = scene::draft_of(scene);
    draft.buffers[0] = {"a", {"2", "bx"}};
    const scene::Scene stated = with_setup(scene, draft);
    const scene::Scene edited =
        refitted(stated, "a[threadIdx.x] = b[threadIdx.x]", "a[blockIdx.x] = b[blockIdx.x]").value();
    EXPECT_EQ(outline(edited), "a[2][bx] b[gx]? <<<gx; 1>>>");
    EXPECT_THAT(edited.stated, ElementsAre("a"));
    draft.launches[0].grid = {"2"};
    EXPECT_FALSE(with_setup(scene, draft).proposed);
}

TEST(Refit, AnAuthorsSceneKeepsWhatStillFits) {
    scene::Scene lesson = native::open_scene("block-sums");
    EXPECT_FALSE(refitted(lesson, "part[0]", "part[0]"));
    lesson = native::open_scene("vector-add");
    lesson.deck.current.state.setup.values.at("n") = 77;
    const scene::Draft before = scene::draft_of(lesson);
    const scene::Scene scaled = refitted(lesson, "int n)", "int n, float scale)").value();
    const scene::Draft after = scene::draft_of(scaled);
    EXPECT_EQ(after.sliders, before.sliders);
    EXPECT_EQ(after.buffers, before.buffers);
    EXPECT_EQ(after.launches[0].arguments.back(), "2.0");
    EXPECT_EQ(scaled.deck.current.state.setup.values.at("n"), 77);

    const auto other =
        refitted(lesson, lesson.code, "__global__ void k(char* s) { s[threadIdx.x] = 1; }\nk<<<1, 8>>>(s);");
    EXPECT_EQ(outline(other.value()), "s[bx]? <<<1; bx>>>");
    EXPECT_THAT(other.value().set_aside, ElementsAre(2));
}

}  // namespace
}  // namespace gridlens::guess
