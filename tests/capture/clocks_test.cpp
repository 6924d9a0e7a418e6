// A program's virtual time. No test here depends on how fast or how busy this computer is.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>

#include "app/cli/capture.h"
#include "app/run/gpus.h"
#include "app/run/host_captured.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/file.h"
#include "gpu/model/host_schedule.h"
#include "gpu/platform/files.h"
#include "tests/capture/programs.h"

namespace gridlens::test::clocks {
namespace {

using testing::HasSubstr;
using testing::Not;

std::filesystem::path timing_file(const std::string& name) { return source_folder() / "tests/data/timing" / name; }

capture::RunOptions on_gpu(const std::string& id) {
    capture::RunOptions options = {.kept_bytes = 0};
    options.gpu = run::gpu_named(id, run::core_tools());
    return options;
}

/// The numbers after each line's name. A heading has none.
std::map<std::string, std::vector<double>> numbers_in(std::string text) {
    std::ranges::replace(text, ' ', ',');
    std::map<std::string, std::vector<double>> rows;
    for (const std::string& line : split(text, '\n')) {
        const std::vector<std::string> cells = split(line, ',');
        for (std::size_t at = 1; at < cells.size() && cells[0] != "comparison"; ++at)
            rows[cells[0]].push_back(std::stod(cells[at]));
    }
    return rows;
}

/// Each comparison names hardware's winner, and is within a factor of 3 of its ratio. Prints the manual's rows.
void expect_hardwares_ratios(const std::string& name, const std::string& gpu, std::size_t count) {
    const capture::Capture run = captured_file(timing_file(name + ".cu"), on_gpu(gpu));
    EXPECT_THAT(finding_texts(run), testing::IsEmpty());
    const auto modelled = numbers_in(run.output), measured = numbers_in(read_file(timing_file(name + ".csv")));
    ASSERT_EQ(measured.size(), count);
    const auto ratio_of = [](const std::vector<double>& row) {
        return row.size() == 1 ? row[0] : row.at(0) / row.at(1);
    };
    for (const auto& [comparison, row] : measured) {
        const double real = ratio_of(row), estimate = ratio_of(modelled.at(comparison));
        fmt::print("| {} | {:.3g} | {:.3g} | {} | {} |\n", comparison, real, estimate, fmt::join(row, ", "),
                   fmt::join(modelled.at(comparison), ", "));
        EXPECT_EQ(estimate > 1, real > 1) << comparison;
        EXPECT_LT(std::max(estimate / real, real / estimate), 3) << comparison;
    }
}

TEST(Clocks, TheCoursesComparisonsComeOutAsOnAnH100) { expect_hardwares_ratios("pairs", "h100", 6); }
TEST(Clocks, TheFittedComparisonsComeOutAsOnAnH200) { expect_hardwares_ratios("fitted", "h200", 11); }
// Run this by hand for docs/times.md. It stays out of CI, so that nobody tunes the model to it.
TEST(Clocks, DISABLED_TheHeldOutComparisonsComeOutAsOnAnH200) { expect_hardwares_ratios("held_out", "h200", 16); }

TEST(Clocks, EventsCountHostWorkAndAHostTimerSeesTheGpuWin) {
    for (const std::string name : {"events-around-host-work", "host-timer-speedup"}) {
        const capture::Capture run = captured_file(timing_file(name + ".cu"));
        EXPECT_EQ(run.output, read_file(timing_file(name + ".out")));
        EXPECT_THAT(cli::capture_text(run), HasSubstr("estimates for the H100"));
    }
}

TEST(Clocks, AllClocksAgreeAndDeadlinesHold) {
    const capture::Capture run = captured_file(timing_file("clocks.cu"));
    EXPECT_EQ(run.ending, capture::Ending());
    EXPECT_EQ(std::ranges::count(run.output, '\n'), 20);
    EXPECT_THAT(run.output, Not(HasSubstr(" 0\n")));
}

constexpr std::string_view timed_if_asked = R"(#include <cstdio>
__global__ void chain(double* x) { double v = x[threadIdx.x]; for (int i = 0; i < 2000; i++) v = v * v + 1; x[threadIdx.x] = v; }
int main(int count, char**) {
    srand(time(nullptr));
    double* x;
    cudaMalloc(&x, 8192), cudaMemset(x, 0, 8192);
    cudaEvent_t start, stop;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    float ms = 0;
    if (count > 1) cudaEventRecord(start);
    chain<<<1, 1024>>>(x);
    if (count > 1) cudaEventRecord(stop), cudaEventSynchronize(stop), cudaEventElapsedTime(&ms, start, stop);
    printf("%f", ms * 1000);
})";

TEST(Clocks, OnlyATimedProgramIsMeasuredAndItsTimelineHasTheSameTimes) {
    Control control;
    const auto program = capture::build_program({.sources = {{"prog.cu", std::string(timed_if_asked)}}}, control);
    const auto run_on = [&](const std::string& gpu, const std::vector<std::string>& arguments) {
        capture::RunOptions options = {.arguments = arguments, .input = ""};
        options.gpu = run::gpu_named(gpu, run::core_tools());
        return capture::read_capture(capture::file_bytes(capture::run_program(*program, options, control)), "run");
    };
    const auto kernel_us = [&](const capture::Capture& run) {
        const auto schedule =
            schedule_of(run::captured_host_calls(run, control), run::gpu_named("t4", run::core_tools()), control);
        return static_cast<double>(schedule.totals.kernels) / 1000;
    };
    const capture::Capture untimed = run_on("t4", {}), old = run_on("t4", {"timed"}),
                           recent = run_on("h100", {"timed"});
    EXPECT_THAT(cli::capture_text(untimed), Not(HasSubstr("estimate")));
    EXPECT_TRUE(std::ranges::none_of(untimed.host->calls, [](const auto& call) { return call.work.has_value(); }));
    EXPECT_THAT(cli::capture_text(old), HasSubstr("estimates for the T4"));

    // A T4 has 2 lanes for doubles on an SM, where an H100 has 64.
    EXPECT_GT(std::stod(old.output), 10 * std::stod(recent.output));
    EXPECT_NEAR(kernel_us(old) / std::stod(old.output), 1, 0.2);
    EXPECT_EQ(kernel_us(recent), kernel_us(old));
    EXPECT_NEAR(kernel_us(untimed) / kernel_us(old), 1.5, 1);
}

}  // namespace
}  // namespace gridlens::test::clocks
