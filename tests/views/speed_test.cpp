// No test here judges a time: they check that what is timed computes the right thing, and that failures stay contained.
#include "gpu/model/speed.h"

#include <gtest/gtest.h>

#include "app/native/open.h"
#include "app/native/tools.h"
#include "app/run/gpus.h"
#include "app/views/cpu/speed_trials.h"
#include "gpu/sim/simulator.h"
#include "gpu/timing/loop.h"
#include "gpu/timing/protocol.h"
#include "gpu/timing/stopwatch.h"
#include "tests/support/kernels.h"
#include "tests/views/viewing.h"

namespace gridlens::test {
namespace {
namespace speed {

// Two launches with a struct, an offset pointer, a template, atomics and 2D blocks, beside code that a loop cannot run.
constexpr const char* mixed_scene = R"(
code = '''
struct Step { int by; float scale; };
__constant__ int bias[2] = {3, 5};
namespace maths {
template <int times> __global__ void __launch_bounds__(256) grow(float2* p, Step step, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) p[row * cols + col].y += (min(row, col) + step.by + bias[col % 2]) * step.scale * times;
}
}
__global__ void count(const float2* __restrict__ p, int* bins, size_t n) {
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&bins[(int)p[i].y % 7], 1);
}
__global__ void wild(int* bins, int how) {
  while (how == 1 && *(volatile int*)bins != 77) {}
  if (how == 2) bins[1LL << 42] = 1;
}
__global__ void swap(int* bins) { bins[threadIdx.x] = __shfl_xor_sync(~0u, (int)threadIdx.x, 1); }
__global__ void stage(int* bins) { __shared__ int s[8]; s[threadIdx.x] = 1; bins[threadIdx.x] = s[threadIdx.x]; }
__global__ void greet() { printf("hello"); }
int main() { float2* p; cudaMalloc(&p, 8); maths::grow<2><<<1, dim3(1, 1)>>>(p, {1, 1}, 1, 1); }
'''
[sliders]
rows = { value = 5, max = 40 }
cols = { value = 9, max = 16 }
bx = { value = 4, max = 32 }
kinds = { value = 8, min = 8, max = 16 }
how = { value = 0, min = 0, max = 2 }
[buffers]
p = { shape = ["rows", "cols"], fill = "index" }
bins = { shape = ["kinds"], fill = [3, 0, 7] }
[[launch]]
kernel = "grow"
grid = ["(cols + bx - 1) / bx", "(rows + 1) / 2"]
block = ["bx", 2]
args = ["p", "{2, 0.5}", "rows", "cols"]
[[launch]]
kernel = "count"
grid = [1]
block = [32]
args = ["p", "bins + 1", "rows * cols"]
[[launch]]
kernel = "wild"
grid = [1]
block = [1]
args = ["bins", "how"]
)";

Job job_with(const run::Outcome& outcome, const scene::Values& values) {
    scene::Setup setup = outcome.setup;
    for (const auto& [name, value] : values) setup.values[name] = value;
    return scene::plan_of(*outcome.scene, setup, outcome.job().program).job;
}

u64 simulated_digest(Job job, std::span<const measure::Traffic> traffic) {
    Control control;
    job.shown = job.launches.size() - 1;
    const Record record = sim::run(job, control);
    u64 digest = 0;
    for (std::size_t buffer = 0; buffer < traffic.size(); ++buffer) {
        if (!traffic[buffer].copied_back) continue;
        for (const std::byte next : record.cells.values[buffer]->cells<std::byte>())
            digest = timing::digest_with(digest, next);
    }
    return digest;
}

/// Sound jobs give the simulator's results, however often they are repeated; others end only the child.
void check_stopwatch(Viewing& shown, measure::Processor processor, const std::string& code, int deadline) {
    const run::Outcome& outcome = *shown.outcome();
    const std::vector<measure::Traffic> traffic = measure::traffic_of(outcome.job(), outcome.record);
    std::vector<Job> jobs = {outcome.job(), job_with(outcome, {{"rows", 40}, {"cols", 16}}),
                             job_with(outcome, {{"how", 2}})};
    const measure::Timings timings = timing::time_jobs(
        processor, code, jobs, traffic, {.budget = 600, .deadline = std::chrono::seconds(300)}, shown.control);
    ASSERT_EQ(timings.jobs.size(), 2U) << timings.failure;
    EXPECT_NE(timings.failure, "");
    for (const int at : {0, 1}) {
        EXPECT_EQ(timings.jobs[at].digest, simulated_digest(jobs[at], traffic));
        EXPECT_GT(timings.jobs[at].seconds, 0);
        EXPECT_GE(timings.jobs[at].with_copies, timings.jobs[at].seconds);
    }
    jobs = {job_with(outcome, {{"how", 1}})};
    const measure::Timings endless =
        timing::time_jobs(processor, code, jobs, traffic, {.deadline = std::chrono::seconds(deadline)}, shown.control);
    EXPECT_TRUE(endless.jobs.empty());
    EXPECT_TRUE(endless.failure.starts_with("it was stopped after")) << endless.failure;
}

TEST(Stopwatch, TheLoopComputesWhatTheKernelsDoAndItsFailuresAreContained) {
    Viewing shown(scene::parse_scene(mixed_scene, "mixed", {}), scene::ViewKind::Speed);
    const run::Outcome& outcome = *shown.outcome();
    check_stopwatch(shown, measure::Processor::Cpu,
                    timing::compile_loop(outcome.listing.source, outcome.job(), shown.control), 1);

    const std::vector<scene::Slider> sliders = views::size_sliders(outcome);
    ASSERT_EQ(sliders.size(), 2U);
    EXPECT_EQ(sliders[0].name + " " + sliders[1].name, "rows cols");

    Job job = outcome.job();
    const auto reason_with = [&](const char* kernel) {
        job.launches[2].entry = entry(*job.program, kernel);
        return timing::why_no_loop(job);
    };
    EXPECT_EQ(reason_with("swap"), "The lanes of a warp work together in swap, so one cannot run after another.");
    EXPECT_EQ(reason_with("stage"), "stage uses a block's shared memory, which a plain loop does not have.");
    EXPECT_FALSE(measure::prints(job));
    EXPECT_EQ(reason_with("greet"), "");
    EXPECT_TRUE(measure::prints(job));
}

TEST(Stopwatch, TheGpuComputesTheSameAndItsFailuresLeaveTheEngineWorking) {
    if (native::tools().attached_gpu().model == std::nullopt) GTEST_SKIP() << "There is no GPU.";
    Viewing shown(scene::parse_scene(mixed_scene, "mixed", {}), scene::ViewKind::Speed);
    const run::Outcome& outcome = *shown.outcome();
    const auto engine = device::Gpu::open();
    const Record before = engine->run(outcome.job(), shown.control);
    check_stopwatch(shown, measure::Processor::Gpu,
                    outcome.tools().compiler.optimised_ptx(outcome.listing.source, shown.control), 3);
    EXPECT_EQ(engine->run(outcome.job(), shown.control).launches, before.launches);
}

TEST(Speed, CrossoverIsWhereTheChallengerTakesTheLeadForGood) {
    const std::vector<model::SpeedPoint> loop = {{1, 1}, {100, 100}, {10000, 10000}};
    const auto crossing = [&](const std::vector<model::SpeedPoint>& other) {
        return model::crossover(loop, other).value_or(model::SpeedPoint{0, 0}).size;
    };
    EXPECT_NEAR(crossing({{1, 10}, {100, 10}, {10000, 10}}), 10, 1e-9);
    EXPECT_NEAR(crossing({{1, 0.5}, {100, 1000}, {10000, 1000}, {1e6, 1e9}}), 1000, 1e-6);
    EXPECT_EQ(crossing({{1, 0.5}, {100, 50}}), 1);
    EXPECT_EQ(crossing({{1, 0.5}, {100, 200}}), 0);
    EXPECT_NEAR(model::seconds_at(loop, 1000).value_or(0), 1000, 1e-6);
    EXPECT_FALSE(model::seconds_at(loop, 10001));
}

TEST(Speed, TheEstimateFollowsTheKernelsArithmetic) {
    if (native::tools().attached_gpu().model) GTEST_SKIP() << "The GPU is timed, and not estimated.";
    Viewing shown(native::open_scene("why-gpu"), scene::ViewKind::Speed);
    const auto instructions = [&](i64 rounds) {
        shown.state.setup.values["rounds"] = rounds;
        const auto trials = views::trials_of(*shown.outcome(), shown.cache, shown.control);
        EXPECT_EQ(trials->work.size(), trials->jobs.size());
        EXPECT_EQ(trials->work_caveat, "");
        const model::KernelWork& work = trials->work.back().at(0);
        EXPECT_EQ(work.bytes_read + work.bytes_written, 8 * views::problem_size(trials->jobs.back()));
        return work.instructions / (work.blocks * 8);
    };
    // Each round is one multiply-add, and the loop around them is unrolled.
    const u64 more = instructions(64) - instructions(32);
    EXPECT_TRUE(more >= 32 && more < 64) << more;
}

TEST(Speed, TimesHaveTwoDigits) {
    EXPECT_EQ(model::seconds_text(8.46e-7), "850 ns");
    EXPECT_EQ(model::seconds_text(9.97e-4), "1 ms");
}

TEST(Speed, AKernelWithBarriersHasNoLoopButStillTheGpusCurves) {
    Viewing shown(native::open_scene("block-sums"), scene::ViewKind::Speed);
    EXPECT_TRUE(shown.says("wait for each other at a barrier"));
    EXPECT_TRUE(shown.says("with copies"));
    // The numbers go in and the total comes back; the blocks' sums stay on the GPU.
    EXPECT_EQ(shown.fact("copied_bytes"), 200 * 4 + 4);
    EXPECT_EQ(shown.says("(estimate)"), native::tools().attached_gpu().model == std::nullopt);

    const auto trials = views::trials_of(*shown.outcome(), shown.cache, shown.control);
    shown.click("n = 1,024");
    EXPECT_EQ(shown.fact("size"), 1024);
    EXPECT_EQ(views::trials_of(*shown.outcome(), shown.cache, shown.control), trials);
}

TEST(Speed, ALaunchWithAnErrorIsNotTimedAtAnySize) {
    Viewing shown(native::open_scene("vector-add"), scene::ViewKind::Speed);
    shown.state.setup.values["check"] = 0;
    EXPECT_TRUE(shown.says("not timed"));

    // Without the check it is sound only where whole blocks of 64 cover it.
    shown.state.setup.values["n"] = 128;
    EXPECT_TRUE(shown.says("Left out: 6 sizes"));
    const auto trials = views::trials_of(*shown.outcome(), shown.cache, shown.control);
    EXPECT_EQ(trials->settings.at(0).at("n"), 64);
    EXPECT_FALSE(trials->cpu.jobs.empty()) << trials->no_cpu_because << trials->cpu.failure;
}

}  // namespace speed
}  // namespace
}  // namespace gridlens::test
