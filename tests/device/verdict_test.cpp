// A verdict depends neither on the engine nor on the launch's size.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/run/gpu_checks.h"
#include "gpu/record/repeated_store.h"
#include "tests/device/engines.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {

constexpr std::string_view verdict_source = R"(
#define KERNEL(name) __global__ void name(const int* in, int* out, int n)
#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)
KERNEL(right) { if (I < n) out[I] = in[I]; }
KERNEL(no_barrier) { __shared__ int s[64]; s[threadIdx.x] = in[I]; out[I] = s[63 - threadIdx.x]; }
KERNEL(no_check) { out[I] = in[I]; }
KERNEL(in_place) { out[I] = 1; __syncthreads(); if (I + 1 < n) out[I] += out[I + 1]; }
KERNEL(unset_sum) { int sum[2]; sum[I % 2] += in[I]; out[I] = sum[I % 2]; }
KERNEL(one_flag) { if (in[I] > 5) out[0] = 1; }
KERNEL(one_total) { if (threadIdx.x == 0) out[0] = I; }
KERNEL(compacts) { __shared__ int count; if (threadIdx.x == 0) count = 0; __syncthreads();
                   if (in[I] % 2) out[blockIdx.x * 64 + atomicAdd(&count, 1)] = I; }
)";

struct VerdictCase {
    const char* kernel;
    int spare_threads;
    const char* first_finding;
};

std::vector<std::string> all_that_is_said(const findings::Verdict& verdict) {
    std::vector<std::string> said = {verdict.no_findings_text(), verdict.not_checked};
    for (const findings::Finding& finding : verdict.findings) said.push_back(finding.message);
    for (const findings::Note& note : verdict.notes) said.push_back(note.text);
    return said;
}

using Verdicts = EngineTest;

TEST_P(Verdicts, ComeFromTheValuesThatASceneGives) {
    const std::array pattern = {10, 1, -8};
    const auto bytes = std::as_bytes(std::span(pattern));
    Job job = job_of(verdict_source, "right", {{2}, {64}}, {ints("in", {100}, Fill::Zeros), ints("out", {100})}, {100});
    job.buffers[0].contents = std::make_shared<RepeatedStore>(std::vector(bytes.begin(), bytes.end()), 400);
    const std::vector<int> out = run(job).cells.values[1]->cells<int>();
    for (std::size_t at = 0; at < 100; ++at) EXPECT_EQ(out.at(at), pattern.at(at % 3)) << at;
}

TEST_P(Verdicts, AreTheSimulatorsAtAnySize) {
    for (const u32 blocks : on_gpu() ? std::vector<u32>{2, 4096, 65536} : std::vector<u32>{2}) {
        for (const auto& [kernel, spare_threads, first_finding] : {VerdictCase{"right", 9, ""},
                                                                   {"right", -9, "unwritten"},
                                                                   {"no_barrier", 0, "read-write-race"},
                                                                   {"no_check", 9, "out-of-bounds"},
                                                                   {"in_place", 0, "read-write-race"},
                                                                   {"unset_sum", 0, "uninitialized-read"},
                                                                   {"one_flag", 0, ""},
                                                                   {"one_total", 0, "write-race"},
                                                                   {"compacts", 0, ""}}) {
            SCOPED_TRACE(fmt::format("{} in {} blocks", kernel, blocks));
            const int n = static_cast<int>(blocks) * 64 - spare_threads;
            const std::vector<u64> shape = {static_cast<u64>(n)};
            const std::vector<u64> out_shape =
                std::string_view(kernel).starts_with("one_") ? std::vector<u64>{1} : shape;
            const Job job = job_of(verdict_source, kernel, {{blocks}, {64}},
                                   {ints("in", shape, Fill::Index), ints("out", out_shape, Fill::Zeros)}, {n});
            run::Outcome on_gpu = {.scene = std::make_shared<scene::Scene>(), .plan = {job}, .record = run(job)};
            on_gpu.source = run::source_of(*on_gpu.scene, run::core_tools());
            on_gpu.verdict = findings::verdict_of(job, on_gpu.record);
            EXPECT_TRUE(on_gpu.verdict.checking);
            EXPECT_NE(on_gpu.verdict.level(), findings::Level::Clean);

            Control control;
            const run::Simulation simulation = run::simulation_of(job, control);
            const auto outcome = run::checked(on_gpu, simulation, control);
            const std::vector<findings::Finding>& found = outcome->verdict.findings;
            EXPECT_EQ(found.empty() ? "" : findings::name_of(found[0].kind), std::string_view(first_finding));
            EXPECT_EQ(all_that_is_said(outcome->verdict),
                      all_that_is_said(findings::verdict_of(job, *simulation.record)));
            EXPECT_EQ(outcome->record.engine, on_gpu.record.engine);
            EXPECT_LE(on_gpu.verdict.findings.size(), found.size()) << "a finding was taken back";
            if (std::string_view(kernel) == "in_place") {
                EXPECT_NE(outcome->record.cells.elements[1]->cell<ElementCell>(64).flags & ElementCell::read_raced, 0U);
            }
        }
    }
}

TEST_P(Verdicts, AreNotJudgedIfTheSimulatorCannotFinish) {
    Job job = job_of(verdict_source, "right", {{2}, {64}}, {ints("in", {128}, Fill::Index), ints("out", {128})}, {128});
    run::Outcome on_gpu = {.scene = std::make_shared<scene::Scene>(), .plan = {job}, .record = run(job)};
    on_gpu.source = run::source_of(*on_gpu.scene, run::core_tools());
    on_gpu.verdict = findings::verdict_of(job, on_gpu.record);
    Control control;
    const auto outcome = run::checked(on_gpu, {.failure = "It needs more memory."}, control);
    EXPECT_EQ(outcome->verdict.level(), findings::Level::NotJudged);
    EXPECT_THAT(outcome->verdict.no_findings_text(), testing::EndsWith("It needs more memory."));
}

INSTANTIATE_TEST_SUITE_P(Engines, Verdicts, testing::Values(Way::Simulated, Way::HostCopy, Way::Interop), way_name);

}  // namespace
}  // namespace gridlens::test
