// A launch that repeats an earlier one does not run, and versions of memory share their pages. Neither may show.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "gpu/base/hash.h"
#include "gpu/capture/format/file.h"
#include "gpu/model/host_program.h"
#include "tests/capture/programs.h"

namespace gridlens::test {
namespace {
namespace repeating {

struct CountedRun {
    capture::Capture capture;
    std::size_t simulated = 0;
};

CountedRun counted_run(const compile::Executable& program, const std::string& argument, bool reuses) {
    CountedRun run;
    capture::RunOptions options = {.arguments = {argument}, .input = "", .reuses_launches = reuses};
    options.on_launch = [&run](const capture::RunningLaunch& /*launch*/) {
        ++run.simulated;
        return nullptr;
    };
    Control control;
    run.capture = capture::run_program(program, options, control);
    return run;
}

std::string memory_text(const Job& job) {
    std::string text = job.leaves_results ? "results" : "";
    const auto add_bytes = [&text](const Store& store) {
        const std::vector<char> bytes = store.cells<char>();
        text += ' ' + digest({bytes.data(), bytes.size()});
    };
    for (const Buffer& buffer : job.buffers) {
        text += fmt::format(" {} {}", buffer.name, buffer.shape.size());
        add_bytes(*buffer.contents);
        for (const auto& set : {buffer.set, buffer.touched}) {
            const std::vector<ByteRun> runs = set->runs();
            text += ' ' + digest({reinterpret_cast<const char*>(runs.data()), runs.size() * sizeof(ByteRun)});
        }
    }
    for (const auto& variable : job.variables) add_bytes(*variable);
    return text;
}

/// A line for each thing that a capture says of its program.
std::vector<std::string> lines_of(const capture::Capture& run) {
    std::vector<std::string> lines = finding_texts(run);
    for (const capture::ProgramFinding& found : run.findings)
        lines.push_back(fmt::format("finding {} {}", found.finding.launch, found.call.value_or(0)));
    for (const findings::Note& note : run.notes) lines.push_back(fmt::format("note {} {}", note.launch, note.text));
    for (const capture::CapturedLaunch& launch : run.launches)
        lines.push_back(fmt::format("{} {} {}", launch.text, launch.summary.threads.masked, memory_text(*launch.job)));
    for (const model::host::Call& call : run.host->calls) {
        std::string& line = lines.emplace_back(fmt::format("{} {} {}", call.function, call.stream, call.amount));
        for (const model::host::Use& use : call.uses)
            line +=
                fmt::format(", {} {} {} {} {} {}", use.array, use.first, use.bytes, use.sure, use.writes, use.atomic);
    }
    lines.push_back(run.output);
    return lines;
}

void expect_same_lines(const std::vector<std::string>& lines, const std::vector<std::string>& expected) {
    const auto [line, other] = std::ranges::mismatch(lines, expected);
    EXPECT_EQ(line == lines.end() ? "the end" : *line, other == expected.end() ? "the end" : *other);
}

TEST(Repeats, GiveTheCaptureThatRunningEachLaunchGives) {
    const std::filesystem::path file = source_folder() / "tests/data/repeated_launches.cu";
    Control control;
    const auto program = capture::build_program(native::project_of({&file, 1}, {}, file.parent_path()), control);
    std::size_t launches = 0, simulated = 0;
    std::set<FindingKind> kinds;
    for (int seed = 0; seed < 12; ++seed) {
        SCOPED_TRACE(seed);
        const CountedRun plain = counted_run(*program, std::to_string(seed), false),
                         quick = counted_run(*program, std::to_string(seed), true);
        ASSERT_EQ(plain.capture.ending, capture::Ending());
        EXPECT_EQ(plain.simulated, plain.capture.launches.size());
        EXPECT_THAT(plain.capture.output, testing::Not(testing::HasSubstr("WRONG")));
        const std::vector<std::string> expected = lines_of(plain.capture);
        expect_same_lines(lines_of(quick.capture), expected);
        expect_same_lines(lines_of(capture::read_capture(capture::file_bytes(quick.capture), "saved")), expected);
        launches += plain.simulated;
        simulated += quick.simulated;
        for (const capture::ProgramFinding& found : plain.capture.findings) kinds.insert(found.finding.kind);
    }
    EXPECT_LT(simulated, launches * 3 / 4);
    EXPECT_THAT(kinds, testing::IsSupersetOf(
                           {FindingKind::WriteRace, FindingKind::StreamRace, FindingKind::UninitializedRead}));
}

constexpr std::string_view loops_source = R"(
#include <cstdio>
#include <cstdlib>
#include <vector>
__global__ void twice(int* to, const int* from) { to[threadIdx.x] = 2 * from[threadIdx.x]; }
__global__ void sum(int* to, const int* from) { atomicAdd(to, from[threadIdx.x]); }
__global__ void mark(int* to, int at) { to[at] = at; }
int main(int, char** argv) {
    const int kind = atoi(argv[1]), size = 1 << 20;
    std::vector<int> ones(64, 1);
    int *a, *b, *c, result = 0;
    for (int** each : {&a, &b, &c}) cudaMalloc(each, size * sizeof(int));
    if (kind != 4) cudaMemcpy(a, ones.data(), 256, cudaMemcpyHostToDevice);
    cudaMemset(c, 0, 4);
    for (int turn = 0; turn < 200; ++turn) {
        if (kind == 0 || kind == 4) twice<<<1, 64>>>(c, a);
        if (kind == 1) twice<<<1, 64>>>(b, a), cudaMemset(c, 0, 4), sum<<<1, 64>>>(c, b);
        if (kind == 2) cudaMemcpy(c, ones.data(), 256, cudaMemcpyHostToDevice), twice<<<1, 64>>>(c, c);
        if (kind == 3) sum<<<1, 64>>>(c, a);
        if (kind == 5) mark<<<1, 1>>>(c, turn * 5000);
    }
    cudaMemcpy(&result, c, 4, cudaMemcpyDeviceToHost);
    printf("%d", result);
})";

TEST(Repeats, ALoopRunsEachLaunchTwiceUnlessItsInputsChange) {
    Control control;
    const auto program = capture::build_program({.sources = {{"prog.cu", std::string(loops_source)}}}, control);
    const std::vector<std::pair<std::size_t, std::string>> expected = {{2, "2"},       {4, "128"}, {2, "2"},
                                                                       {200, "12800"}, {2, "0"},   {200, "0"}};
    for (std::size_t kind = 0; kind < expected.size(); ++kind) {
        const CountedRun run = counted_run(*program, std::to_string(kind), true);
        EXPECT_EQ(std::pair(run.simulated, run.capture.output), expected[kind]) << kind;
        // Whole copies of the memory would fill the room after about a hundred launches.
        EXPECT_EQ(std::ranges::count(run.capture.launches, nullptr, &capture::CapturedLaunch::job), 0) << kind;
        if (kind != 5) continue;
        const std::string bytes = capture::file_bytes(run.capture);
        EXPECT_LT(bytes.size(), 100'000);
        const Job last = *capture::read_capture(bytes, "saved").launches.back().job;
        EXPECT_EQ(last.buffers[0].contents->cell<int>(198 * 5000), 198 * 5000);
        EXPECT_EQ(last.buffers[0].set->count(), 199 * sizeof(int));
    }
}

TEST(HostMemory, AForkedProcessCopiesItsOwnBytes) {
    const capture::Capture run = captured_text(R"(
#include <sys/wait.h>
#include <unistd.h>
#include <cstdio>
__global__ void twice(int* data, int factor) { *data *= factor; }
int main() {
    int value = 1, *data;
    if (fork() != 0) return wait(nullptr), printf("%d", value), 0;
    value = 21;
    cudaMalloc(&data, sizeof value);
    cudaMemcpy(data, &value, sizeof value, cudaMemcpyHostToDevice);
    twice<<<1, 1>>>(data, 2);
    cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost);
    printf("%d ", value);
})");
    EXPECT_EQ(run.output, "42 1");
}

}  // namespace repeating
}  // namespace
}  // namespace gridlens::test
