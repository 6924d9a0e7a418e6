#include "gpu/explain/explain.h"

#include <gmock/gmock.h>

#include <sstream>

#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "gpu/sim/replay/replay.h"
#include "gpu/sim/simulator.h"
#include "tests/support/folders.h"
#include "tests/support/kernels.h"

namespace gridlens::explain {
namespace {

using testing::ElementsAre;

ThreadTrace trace_of(const Job& job, u64 thread) {
    Control control;
    return sim::Replay(job, sim::run(job, control).launches.at(0)).trace(thread, control);
}

std::vector<std::string> shown(const std::vector<Explanation>& explanations) {
    std::vector<std::string> lines;
    for (const Explanation& explanation : explanations) {
        std::string& line = lines.emplace_back(explanation.text());
        if (explanation.condition) line += *explanation.condition ? "  passes" : "  fails";
        if (explanation.stopped) line += "  stopped";
        if (explanation.out_of_bounds) line += "  outside";
    }
    return lines;
}

const std::string& styles() {
    static const std::string source = read_file(test::source_folder() / "tests/data/explained.cu");
    return source;
}

Job styles_job(const std::string& kernel, int n) {
    const auto program = test::program(styles());
    return {program,
            {test::ints("a", {20}, Fill::Index), test::ints("b", {20}, Fill::Ones), test::ints("c", {20})},
            {{test::entry(*program, kernel),
              {{3}, {8}},
              {test::pointer(0), test::pointer(1), test::pointer(2), test::scalar(n)}}}};
}

TEST(Explain, ShowsAMatrixAddWithItsColoursAndLines) {
    constexpr std::string_view source =
        "\xEF\xBB\xBF__global__ void add(float* in, float* b,\r\n"
        "    float* c, int rows, int cols) {\r\n"
        "  int col = blockIdx.x*blockDim.x + threadIdx.x;\r\n"
        "  int row = blockIdx.y*blockDim.y + threadIdx.y;\r\n"
        "  if (row < rows && col < cols) {\r\n"
        "    int i = row * cols + col;\r\n"
        "    c[i] = in[i] + b[i];\r\n"
        "} }";
    const auto program = test::program(source);
    const LaunchShape shape = {{3, 2}, {8, 6}};
    const Job job = {program,
                     {test::floats("a", {10, 20}, Fill::Index), test::floats("b", {10, 20}, Fill::Ones),
                      test::floats("c", {10, 20})},
                     {{test::entry(*program, "add"),
                       shape,
                       {test::pointer(0), test::pointer(1), test::pointer(2), test::scalar(10), test::scalar(20)}}}};
    const auto lines = explain(source, shape, trace_of(job, launch_rank({{1, 1, 0}, {5, 2, 0}}, shape)));
    EXPECT_THAT(shown(lines), ElementsAre("col = 1 × 8 + 5 = 13", "row = 1 × 6 + 2 = 8", "8 < 10 and 13 < 20  passes",
                                          "i = 8 × 20 + 13 = 173", "c[173] = in[173] + b[173] = 174"));
    std::vector<Role> roles;
    for (const Piece& piece : lines.at(0).pieces) roles.push_back(piece.role);
    using enum Role;
    EXPECT_THAT(roles, ElementsAre(Plain, BlockIdx, Plain, BlockDim, Plain, ThreadIdx, Plain));
    EXPECT_EQ(lines.at(4).line, 7U);
}

TEST(Explain, ShowsEachStyleAsItsFileSays) {
    const std::vector<std::string> lines = split(styles(), '\n');
    int cases = 0;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (!lines[at].starts_with("//> ")) continue;
        SCOPED_TRACE(lines[at]);
        std::string kernel;
        int n = 0;
        u64 thread = 0;
        std::istringstream(lines[at].substr(4)) >> kernel >> n >> thread;
        std::string expected, actual;
        while (at + 1 < lines.size() && lines[at + 1].starts_with("//: ")) expected += lines[++at].substr(4) + "\n";
        const Job job = styles_job(kernel, n);
        for (const std::string& line : shown(explain(styles(), job.launches[0].shape, trace_of(job, thread)))) {
            actual += line + "\n";
        }
        EXPECT_EQ(actual, expected);
        ++cases;
    }
    EXPECT_GT(cases, 15);
}

TEST(Explain, LeavesOutValuesThatDoNotAddUp) {
    const auto number = [](const char* name, const char* text) { return VariableValue{name, text, true}; };
    ThreadTrace trace;
    trace.steps = {{.line = 2, .before = {number("n", "4")}, .after = {number("n", "4"), number("i", "9")}},
                   {.line = 3, .before = {number("n", "4")}, .after = {number("n", "4")}, .condition = true},
                   {.line = 4, .before = {number("n", "4"), {"m"}}, .after = {number("n", "4"), {"m"}, {"j"}}}};
    EXPECT_THAT(shown(explain("void f() {\nint i = n * 2;\nif (n > 5)\nj = m + n; }", {}, trace)),
                ElementsAre("i = n × 2", "n > 5  passes", "j = m + 4"));
}

TEST(Explain, CopesWithASourceThatIsNotTheOneThatRan) {
    const Job job = styles_job("loops", 4);
    const ThreadTrace trace = trace_of(job, 0);
    constexpr std::string_view scraps = "(){}[];:?,=<>*&\"'#\\\n/ ";
    for (u64 round = 0; round < 300; ++round) {
        std::string source = styles().substr(0, round % 3 == 0 ? mix(round) % styles().size() + 1 : std::string::npos);
        for (u64 edit = 0; edit < round; ++edit) {
            const u64 random = mix(round << 16 | edit);
            source[random % source.size()] = scraps[(random >> 32) % scraps.size()];
        }
        EXPECT_LT(explain(source, job.launches[0].shape, trace).size(), 50U);
    }
}

TEST(Explain, AnAbridgedListCountsOnlyWhatItCan) {
    std::vector<Explanation> lines;
    for (u32 line = 1; line <= 6; ++line) lines.push_back({line, {{std::to_string(line)}}});
    EXPECT_THAT(shown(abridged(lines, 6)), ElementsAre("1", "2", "3", "4", "5", "6"));
    EXPECT_THAT(shown(abridged(lines, 4)), ElementsAre("1", "2", "… 3 more lines", "6"));
    lines[3] = {.pieces = {{"… 46 more times round the loop", Role::Remark}}};
    EXPECT_THAT(shown(abridged(lines, 4)), ElementsAre("1", "2", "… many more steps", "6"));
}

}  // namespace
}  // namespace gridlens::explain
