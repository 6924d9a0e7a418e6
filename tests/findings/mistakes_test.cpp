// Runs kernels with and without a mistake, and checks what is found and what cause is given.
#include <fmt/format.h>

#include "gpu/findings/phrases.h"
#include "gpu/findings/verdict.h"
#include "gpu/platform/files.h"
#include "gpu/sim/replay/replay.h"
#include "tests/sim/jobs.h"
#include "tests/support/folders.h"

namespace gridlens::findings {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string& checked_source() {
    static const std::string text = read_file(test::source_folder() / "tests/data/checked_kernels.cu");
    return text;
}

Job checked_job(std::string_view kernel, LaunchShape shape, u64 in, u64 out, int n, int mode, Fill fill = Fill::Zeros) {
    return test::job_of(checked_source(), kernel, shape,
                        {test::ints("in", {in}, Fill::Index), test::ints("out", {out}, fill)}, {n, mode});
}

std::vector<Finding> found_in(const Job& job) { return verdict_of(job, test::simulate(job)).findings; }

/// "error read-write-race s 64" for each.
std::vector<std::string> briefly(const Job& job) {
    std::vector<std::string> lines;
    for (const Finding& finding : found_in(job))
        lines.push_back(fmt::format("{} {} {} {}", name_of(finding.severity), name_of(finding.kind), finding.array,
                                    finding.elements));
    return lines;
}

std::string cause_in(const Job& job, FindingKind kind) {
    for (const Finding& finding : found_in(job)) {
        if (finding.kind != kind) continue;
        EXPECT_TRUE(finding.message.ends_with(finding.cause));
        return finding.cause;
    }
    return "no such finding";
}

struct Twins {
    std::string kernel;
    LaunchShape shape;
    u64 in = 0, out = 0;
    int n = 0, mode = 1;
    std::vector<std::string> findings;
    std::string cause;  ///< of the first
};

TEST(Mistakes, AreFoundAndTheirTwinsAreClean) {
    const std::vector<Twins> all = {
        {"reverse", {{1}, {64}}, 64, 64, 0, 1, {"error read-write-race s 64"}, "__syncthreads() is missing"},
        {"tiles", {{1}, {64}}, 128, 64, 0, 1, {"error read-write-race s 64"}, "before a loop comes round"},
        {"warp_sum", {{1}, {32}}, 32, 1, 0, 1, {"error read-write-race s 31"}, "warp-synchronous"},
        {"relay", {{1}, {32}}, 1, 1, 0, 1, {"error read-write-race s 1"}, "__syncwarp()"},
        {"halve", {{3}, {64}}, 1, 192, 0, 1, {"error read-write-race out 93"}, "__syncthreads()"},
        {"bytes", {{3}, {6}}, 1, 5, 0, 1, {"error read-write-race out 5"}, "missing"},
        {"count", {{4}, {48}}, 192, 48, 0, 1, {"error write-race out 48", "error read-write-race out 48"}, "atomicAdd"},
        {"count", {{4}, {48}}, 192, 48, 0, 2, {"warning read-write-race out 48"}, ""},
        {"last_block", {{4}, {64}}, 256, 64, 0, 1, {"error read-write-race in 192"}, "across blocks"},
        {"locked", {{3}, {40}}, 1, 1, 0, 1, {"error write-race out 1", "error read-write-race out 1"}, "atomicAdd"},
        {"block_sum", {{3}, {64}}, 170, 3, 170, 1, {"error uninitialized-read s 22"}, "spare threads"},
        {"structs", {{1}, {32}}, 1, 32, 0, 1, {"error uninitialized-read s 32"}, ""},
        {"structs", {{1}, {32}}, 1, 32, 0, 2, {"error uninitialized-read copy 32"}, ""},
        {"copies", {}, 1, 1, 0, 1, {"error uninitialized-read bodies 1"}, ""},
        {"copies", {}, 1, 1, 0, 2, {"error uninitialized-read bodies 1"}, ""},
        {"copies", {}, 1, 1, 0, 3, {"error uninitialized-read bodies 1"}, ""},
        {"barriers", {{1}, {64}}, 1, 64, 40, 2, {"error barrier-divergence  0"}, "inside a condition"},
        {"barriers", {{1}, {64}}, 1, 64, 32, 3, {"error barrier-divergence  0"}, "inside a condition"},
        {"vector",
         {{4}, {32}},
         100,
         100,
         100,
         1,
         {"error out-of-bounds in 28", "error out-of-bounds out 28"},
         "nothing stops the 28 spare"},
        {"vector",
         {{4}, {32}},
         100,
         100,
         100,
         2,
         {"error out-of-bounds in 1", "error out-of-bounds out 1"},
         "off by one"},
        {"vector", {{4}, {32}}, 100, 100, 100, 4, {"error out-of-bounds in 2"}, "neighbour"},
    };
    for (Twins twins : all) {
        SCOPED_TRACE(fmt::format("{}, mode {}", twins.kernel, twins.mode));
        EXPECT_THAT(briefly(checked_job(twins.kernel, twins.shape, twins.in, twins.out, twins.n, 0)), IsEmpty());
        const Job job = checked_job(twins.kernel, twins.shape, twins.in, twins.out, twins.n, twins.mode);
        ASSERT_EQ(briefly(job), twins.findings);
        EXPECT_THAT(found_in(job)[0].cause, HasSubstr(twins.cause));
    }
}

TEST(Mistakes, AReturnBeforeABarrierIsOnlyANote) {
    const Job job = checked_job("barriers", {{1}, {64}}, 1, 40, 40, 1);
    const Verdict verdict = verdict_of(job, test::simulate(job));
    EXPECT_THAT(verdict.findings, IsEmpty());
    EXPECT_THAT(verdict.notes, testing::Contains(testing::Field(&Note::text, HasSubstr("returns before the barrier"))));
}

TEST(Mistakes, ASkippedBarrierIsOneRaceAtAnySize) {
    constexpr std::string_view skipping = R"(__global__ void reverse(const float* in, float* out, int use_barrier) {
    __shared__ float tile[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = in[i];
    for (int k = 0; k < 40; ++k) value = value * 0.5f + 1;
    tile[threadIdx.x] = value;
    if (use_barrier) __syncthreads();
    out[i] = tile[255 - threadIdx.x];
})";
    for (const u32 blocks : {2, 8192}) {
        const std::vector<u64> shape = {u64{blocks} * 256};
        const Job job = test::job_of(skipping, "reverse", {{blocks}, {256}},
                                     {test::floats("in", shape, Fill::Index), test::floats("out", shape)}, {0});
        const std::vector<Finding> found = found_in(job);
        ASSERT_EQ(found.size(), 1U) << blocks;
        EXPECT_THAT(found[0].cause, HasSubstr("these threads do not both pass the one on line 7"));
    }
}

TEST(Mistakes, ARaceNamesBothThreadsAndLinesAndMarksItsElements) {
    const Finding finding = found_in(checked_job("reverse", {{1}, {64}}, 64, 64, 0, 1)).at(0);
    EXPECT_EQ(std::tuple(finding.index, finding.thread, finding.other_thread), std::tuple(0, 63U, 0U));
    EXPECT_EQ(finding.line, test::line_of(checked_source(), "reads the tile"));
    EXPECT_EQ(finding.other_line, test::line_of(checked_source(), "fills the tile"));

    const Job job = checked_job("smooth", {{4}, {32}}, 100, 0, 100, 1);
    EXPECT_THAT(briefly(job), ElementsAre("error read-write-race in 98"));
    const Record record = test::simulate(job);
    const auto cells = record.cells.elements[0]->cells<ElementCell>();
    EXPECT_EQ(std::ranges::count_if(
                  cells, [](const ElementCell& cell) { return (cell.flags & ElementCell::read_raced) != 0; }),
              98);
    Control control;
    EXPECT_EQ(sim::Replay(job, record.launches[0]).moment({}, {4}, control).cells->elements[0]->cells<ElementCell>(),
              cells);
}

TEST(Mistakes, AddingToAnUnsetBufferIsFoundWithOrWithoutAtomics) {
    for (const int mode : {0, 1}) {
        const Job job = checked_job("count", {{4}, {48}}, 192, 48, 0, mode, Fill::Unset);
        EXPECT_THAT(briefly(job), testing::Contains("error uninitialized-read out 48"));
        EXPECT_THAT(cause_in(job, FindingKind::UninitializedRead), HasSubstr("cudaMemset"));
    }
}

TEST(Mistakes, AnUnsetFieldIsNamedAndItsBufferIsNotCalledUnset) {
    ValueType body = {"Body", 16};
    for (const char* field : {".x", ".y", ".vx", ".vy"})
        body.scalars.push_back({.offset = 4 * static_cast<u32>(body.scalars.size()), .path = field});
    Job job = test::job_of(checked_source(), "advance", {{1}, {8}}, {{"bodies", body, {8}}});
    EXPECT_THAT(cause_in(job, FindingKind::UninitializedRead), HasSubstr("No part of `bodies` is set"));
    job.launches.insert(job.launches.begin(), job.launches[0]);
    job.launches[0].entry = test::entry(*job.program, "place");
    ASSERT_THAT(briefly(job), ElementsAre("error uninitialized-read bodies 8"));
    EXPECT_THAT(found_in(job)[0].message, HasSubstr("reads `bodies[0].vy` on line"));
    EXPECT_EQ(found_in(job)[0].cause, "");
}

TEST(Mistakes, AFailedAssertionIsTheOnlyFinding) {
    const Job job = checked_job("asserts", {{1}, {64}}, 1, 64, 30, 0);
    EXPECT_THAT(briefly(job), ElementsAre("error assertion  0"));
    const std::string printed = assertion_output(test::simulate(job).launches[0].faults[0], job.launches[0].shape);
    EXPECT_EQ(std::ranges::count(printed, '\n'), 34);
    EXPECT_THAT(printed, HasSubstr(fmt::format(".cu:{}: void asserts(int *, int *, int, int): block: [0,0,0], thread: "
                                               "[30,0,0] Assertion `threadIdx.x < n` failed.\n",
                                               test::line_of(checked_source(), "assert(threadIdx"))));
}

TEST(Causes, OfUnwrittenElementsMayLieInTheIndex) {
    const auto from_one = [](Fill fill) { return checked_job("vector", {{4}, {32}}, 100, 100, 100, 3, fill); };
    EXPECT_THAT(cause_in(from_one(Fill::Unset), FindingKind::Unwritten), HasSubstr("off by one"));
    EXPECT_THAT(briefly(from_one(Fill::Zeros)), IsEmpty()) << "a first element that keeps its value is a border";
    EXPECT_THAT(cause_in(checked_job("times_grid", {{4}, {32}}, 128, 128, 0, 0), FindingKind::Unwritten),
                HasSubstr("blockIdx.x by gridDim.x"));
}

TEST(Causes, AskForAnAtomicOnlyWhereThreadsAreMeantToShare) {
    const auto cause = [](std::string_view kernel, u64 count, int n, int mode) {
        const Job job = checked_job(kernel, {{4}, {64}}, 256, count, n, mode);
        EXPECT_EQ(cause_in(job, FindingKind::ReadWriteRace), cause_in(job, FindingKind::WriteRace));
        return cause_in(job, FindingKind::WriteRace);
    };
    EXPECT_THAT(cause("strides", 1000, 1000, 64), HasSubstr("steps by 64, but the launch has 256 threads"));
    EXPECT_THAT(cause("strides", 1000, 1000, 4), HasSubstr("blockDim.x * gridDim.x"));
    EXPECT_EQ(cause("strides", 1000, 1000, 100), "");
    EXPECT_THAT(cause("overlaps", 256, 0, 1), HasSubstr("leaves out blockIdx.x"));
    EXPECT_EQ(cause("overlaps", 256, 0, 2), "");
    EXPECT_THAT(cause("overlaps", 64, 0, 1), HasSubstr("atomicAdd"));
    EXPECT_THAT(cause("overlaps", 16, 16, 3), HasSubstr("atomicAdd"));
    EXPECT_THAT(cause("overlaps", 4, 0, 4), HasSubstr("atomicAdd"));
}

TEST(Causes, OfAReadRaceFitItsExample) {
    const auto cause = [](std::string_view kernel, LaunchShape shape) {
        return cause_in(checked_job(kernel, shape, 128, 128, 128, 0), FindingKind::ReadWriteRace);
    };
    EXPECT_THAT(cause("running", {{4}, {32}}), HasSubstr("Those two share a block, but"));
    EXPECT_THAT(cause("running", {{128}, {1}}), testing::StartsWith("No barrier reaches across blocks"));
    EXPECT_EQ(cause("frontier", {{1}, {128}}), "");
}

TEST(Causes, OfStrayAccessesLieInAnIndexOrASize) {
    using enum FindingKind;
    EXPECT_THAT(cause_in(checked_job("rows_for_stride", {{3, 2}, {8, 8}}, 1, 200, 10, 20), WriteRace),
                HasSubstr("steps by 10 from row to row, but a row has 20"));
    EXPECT_THAT(cause_in(checked_job("rows_for_stride", {{2, 3}, {8, 8}}, 1, 200, 20, 10), OutOfBounds),
                HasSubstr("number of rows"));
    const Job unguarded = checked_job("unguarded_matrix", {{3, 2}, {8, 8}}, 1, 200, 10, 20);
    EXPECT_THAT(cause_in(unguarded, WriteRace), HasSubstr("bounds check along x"));
    EXPECT_THAT(cause_in(unguarded, OutOfBounds), HasSubstr("That thread is spare"));
    EXPECT_THAT(cause_in(checked_job("vector", {{4}, {32}}, 25, 100, 100, 0), OutOfBounds), HasSubstr("sizeof(int)"));
    EXPECT_THAT(cause_in(checked_job("vector", {{4}, {32}}, 60, 100, 100, 0), OutOfBounds),
                HasSubstr("given a size of 100"));
    EXPECT_THAT(cause_in(checked_job("dynamic", {{1}, {32}}, 32, 32, 0, 0), OutOfBounds),
                HasSubstr("no dynamic shared memory"));
    EXPECT_THAT(cause_in(checked_job("dynamic", {{1}, {32}, 128}, 32, 32, 0, 0), OutOfBounds),
                HasSubstr("so it needs 256"));
}

TEST(Causes, OfARefusalLieInTheShape) {
    const auto cause = [](LaunchShape shape) {
        return cause_in(checked_job("vector", shape, 1, 1, 1, 0), FindingKind::InvalidLaunch);
    };
    EXPECT_THAT(cause({{64}, {1094}}), HasSubstr("swapped"));
    EXPECT_THAT(cause({{1}, {48, 40}}), HasSubstr("48 x 40 is 1,920"));
    EXPECT_THAT(cause({{0}, {256}}), HasSubstr("round up"));
    EXPECT_EQ(cause({{4}, {2048}}), "");
}

TEST(FirstAttempt, IsToldThatEveryThreadDoesTheSameAfterOneWarp) {
    const Job job = checked_job("first_attempt", {{256}, {512}}, 131072, 131072, 128, 1024);
    const Record record = test::simulate(job);
    const LaunchSummary& summary = record.launches[0];
    EXPECT_EQ(summary.threads.not_run, 131072U - 32);
    EXPECT_EQ(summary.faults.back().halt, Halt::AllAlike);
    EXPECT_EQ(test::values(record, 1).back(), 131072);
    const std::vector<Finding> findings = verdict_of(job, record).findings;
    ASSERT_EQ(findings.size(), 2U);
    EXPECT_EQ(std::tuple(findings[1].kind, findings[1].elements), std::tuple(FindingKind::WriteRace, 131072U));
    EXPECT_THAT(findings,
                Each(testing::Field(&Finding::cause, HasSubstr("Every thread does the same 131,072 additions"))));
    EXPECT_EQ(findings[1].cause, "Every thread does the same 131,072 additions.");
    Control control;
    EXPECT_EQ(sim::Replay(job, summary).trace(100000, control).state, ThreadState::NotRun);
}

TEST(FirstAttempt, ClaimsNoMoreThanIsKnown) {
    const Job guarded = checked_job("guarded_attempt", {{64}, {512}}, 4096, 4096, 4, 1024);
    EXPECT_THAT(cause_in(guarded, FindingKind::WriteRace),
                HasSubstr("of the first warp does the same 4,096 multiplications"));
    EXPECT_THAT(briefly(checked_job("first_attempt", {{2}, {64}}, 64, 64, 8, 8)),
                ElementsAre("warning write-race out 64"));
    EXPECT_THAT(briefly(checked_job("row_for_each_warp", {{1, 8}, {32, 4}}, 1, 131072, 0, 4096)),
                ElementsAre("warning write-race out 131072"));
}

TEST(FirstAttempt, AtOneThreadGetsANote) {
    const Job job = checked_job("first_attempt", {}, 64, 64, 8, 8);
    const Record record = test::simulate(job);
    EXPECT_THAT(verdict_of(job, record).findings, IsEmpty());
    EXPECT_THAT(verdict_of(job, record).notes.at(0).text,
                AllOf(HasSubstr("nothing runs in parallel"), HasSubstr("64 elements of `out`")));
}

TEST(EndlessLoop, UsesUpOneWarpsBudgetAndNotEachWarps) {
    Job job = checked_job("endless", {{64}, {1024}}, 1, 65536, 5, 0);
    job.loop_budget = 1 << 19;
    job.work_budget = 32 * job.loop_budget;  // an op for each turn of each warp's loop
    EXPECT_THAT(briefly(job), ElementsAre("error no-progress  0"));
}

TEST(EndlessLoop, IsStoppedEarlyOnlyIfItsConditionCannotChange) {
    Job job = checked_job("long_loop", {{2}, {64}}, 1, 128, 5, 0);
    job.work_budget = job.loop_budget;
    const Record record = test::simulate(job);
    EXPECT_THAT(verdict_of(job, record).findings.at(0).message, HasSubstr("its loop is endless"));
    EXPECT_EQ(record.launches[0].threads.not_run, 64U);
    for (const char* kernel : {"long_loop", "counts_in_memory"})
        EXPECT_THAT(test::values(test::simulate(checked_job(kernel, {}, 1, 1, 140000, 1)), 1), ElementsAre(140000));
}

TEST(WholeProgram, PassesOnWhatIsSetAndTouched) {
    Job job = checked_job("vector", {{1}, {32}}, 10, 10, 4, 0, Fill::Unset);
    const auto bytes = [](u64 size, u64 first, u64 count) {
        auto set = std::make_shared<ByteSet>(size, false);
        set->add(first, count);
        return set;
    };
    job.buffers[0].set = bytes(40, 0, 14);
    job.buffers[1].touched = bytes(40, 17, 4);
    job.buffers.push_back(test::ints("other", {10}));
    job.buffers[2].touched = job.buffers[2].set = bytes(40, 0, 9);
    EXPECT_THAT(briefly(job), ElementsAre("error uninitialized-read in 1"));
    const Record record = test::simulate(job);
    EXPECT_EQ(record.cells.set[0], job.buffers[0].set);
    // Half of in[3] is unset, and so is half of out[3].
    EXPECT_EQ(record.cells.set[1]->count(), 14U);
    EXPECT_EQ(record.launches[0].buffers[1].first_untouched, 6U);
    EXPECT_EQ(record.cells.elements[1]->cell<ElementCell>(5).flags, ElementCell::read_earlier);
    EXPECT_EQ(record.launches[0].buffers[2], (BufferSummary{.untouched = 7, .first_untouched = 3}));
    EXPECT_EQ(record.cells.elements[2]->cell<ElementCell>(2).flags, ElementCell::written_earlier);
}

TEST(WholeProgram, SpareBytesCanBeUsedAndAreNoElement) {
    Job job = checked_job("bytes", {{1}, {10}}, 1, 2, 0, 0);
    job.buffers[1].spare_bytes = 2;
    EXPECT_THAT(briefly(job), IsEmpty());
    const Record record = test::simulate(job);
    EXPECT_EQ(record.launches[0].buffers[1].written, 2U);
    EXPECT_EQ(record.cells.elements[1]->bytes(), 2 * sizeof(ElementCell));
    EXPECT_EQ(test::values<u8>(record, 1), std::vector<u8>(10, 1));
}

}  // namespace
}  // namespace gridlens::findings
