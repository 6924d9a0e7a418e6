// Unset values, lost values, and the faults and causes that concern a thread's own memory and pointers.
#include <fmt/format.h>

#include "gpu/findings/unset_words.h"
#include "gpu/findings/verdict.h"
#include "gpu/platform/files.h"
#include "gpu/record/unset_values.h"
#include "gpu/sim/replay/replay.h"
#include "gpu/sim/simulator.h"
#include "tests/sim/jobs.h"
#include "tests/support/folders.h"

namespace gridlens::findings::value_tests {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string& source() {
    static const std::string text = read_file(test::source_folder() / "tests/data/value_kernels.cu");
    return text;
}

/// One block, with an element of each buffer for each thread.
Job job_for(std::string_view kernel, int n, Fill input = Fill::Index, u32 threads = 32) {
    return test::job_of(source(), kernel, {{1}, {threads}},
                        {test::ints("in", {threads}, input), test::ints("out", {threads}, Fill::Zeros)}, {n});
}

Job followed_by(Job job, std::string_view kernel, int n) {
    job.launches.push_back(job_for(kernel, n).launches[0]);
    return job;
}

/// All but `unwritten`.
std::vector<Finding> findings_in(const Job& job) {
    std::vector<Finding> findings = verdict_of(job, test::simulate(job)).findings;
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::Unwritten; });
    return findings;
}

/// "uninitialized-read local sum 1: the message", for each finding.
std::string told(const Job& job) {
    std::string text;
    for (const Finding& finding : findings_in(job)) {
        text += fmt::format("{} {} {} {}: {}\n", name_of(finding.kind), finding.space ? name_of(*finding.space) : "",
                            finding.array, finding.elements, finding.message);
    }
    return text;
}

void expect_one(const Job& job, const std::string& start, const std::string& part) {
    const std::string text = told(job);
    EXPECT_THAT(text, AllOf(testing::StartsWith(start + ":"), HasSubstr(part)));
    EXPECT_EQ(std::ranges::count(text, '\n'), 1) << text;
}

u64 unset_cells(const Store& cells) {
    return std::ranges::count_if(cells.cells<ElementCell>(),
                                 [](const ElementCell& cell) { return (cell.flags & ElementCell::read_unset) != 0; });
}

TEST(UnsetValues, AVariableInARegisterIsNamedAndReportedWhereItIsUsed) {
    const Job job = job_for("sum_unset", 4);
    expect_one(job, "uninitialized-read local sum 1",
               fmt::format("`sum`, which is declared on line {},", test::line_of(source(), "declares sum")));
    EXPECT_EQ(findings_in(job).at(0).line, test::line_of(source(), "stores sum"));
    expect_one(job_for("sum_folded", 0), "uninitialized-read local total 1", "out[0]");
    expect_one(job_for("sum_folded_twice", 0), "uninitialized-read local total 1", "out[0]");
    EXPECT_EQ(told(job_for("meant_nan", 0)), "");
    expect_one(job_for("float_never_assigned", 0), "uninitialized-read local offset 1", "out[0]");
    expect_one(job_for("never_assigned", 1), "uninitialized-read local nothing 1", "out[0]");
}

TEST(UnsetValues, OnlyThePathsThatRanCount) {
    EXPECT_EQ(told(job_for("set_on_the_paths_that_use_it", 20)), "");
    EXPECT_EQ(told(job_for("best_unset", 3)), "");
    expect_one(job_for("best_unset", 9), "uninitialized-read local best 1", "decides an address");
    EXPECT_EQ(told(job_for("flag_unset", -1)), "");
    expect_one(job_for("flag_unset", 5), "uninitialized-read local large 1", "decides a branch");
}

TEST(UnsetValues, ALocalArrayCountsItsElements) {
    EXPECT_EQ(told(job_for("table_part", 8)), "");
    expect_one(job_for("table_part", 5), "uninitialized-read local table 3", "table[1][1]");
    EXPECT_EQ(told(job_for("printed", 0)), "");
    expect_one(job_for("printed", 1), "uninitialized-read local seen 1", "printf");
}

TEST(UnsetValues, FieldsAndBitsAreFollowedApart) {
    EXPECT_EQ(told(job_for("struct_fields", 1)), "");
    expect_one(job_for("struct_fields", 0), "uninitialized-read local own 1", "out[0]");
    EXPECT_EQ(told(job_for("masked_bits", 0xff, Fill::Unset)), "");
    expect_one(job_for("masked_bits", 0x1ff, Fill::Unset), "uninitialized-read global in 32", "No part of `in` is set");
}

TEST(UnsetValues, AShuffleFromAnAbsentLaneMattersOnlyIfItsValueIsKept) {
    EXPECT_EQ(told(job_for("warp_sum", 0)), "");
    expect_one(job_for("warp_sum", 0, Fill::Index, 20), "uninitialized-read local  12", "only 20 lanes");
    EXPECT_EQ(told(job_for("guarded_warp_sum", 0, Fill::Index, 20)), "");
    EXPECT_EQ(told(job_for("outside_mask", 15)), "");
    expect_one(job_for("outside_mask", 16), "uninitialized-read local  1", "reads lane 16");
}

TEST(UnsetValues, CooperativeGroupsMeetNone) {
    const Job job = job_for("group_sums", 0);
    EXPECT_EQ(told(job), "");
    EXPECT_THAT(test::simulate(job).launches[0].blocks_with_unset, IsEmpty());
}

TEST(UnsetValues, LoadingOneIsNoFaultEvenIfAMathsFunctionBranchesOnIt) {
    Job job = followed_by(job_for("fill_first", 20, Fill::Unset), "load_and_drop", 20);
    job.shown = 1;
    EXPECT_EQ(told(job), "");
    EXPECT_EQ(unset_cells(*test::simulate(job).cells.elements[0]), 0);

    job.launches[1] = job_for("load_and_drop", 25).launches[0];
    expect_one(job, "uninitialized-read global in 5", "reads in[20]");
    const Record record = test::simulate(job);
    EXPECT_EQ(unset_cells(*record.cells.elements[0]), 5);
    Control control;
    EXPECT_EQ(unset_cells(*sim::Replay(job, record.launches[1]).moment({}, {1}, control).cells->elements[0]), 5);
}

TEST(UnsetValues, GoFromLaunchToLaunch) {
    const Job start = followed_by(job_for("fill_first", 30, Fill::Unset), "twice", 0);
    expect_one(start, "uninitialized-read global in 2", "out[30]");
    EXPECT_EQ(told(followed_by(start, "take_back", 30)), "");

    const Job kept = followed_by(start, "take_back", 32);
    expect_one(kept, "uninitialized-read global in 2", "out[30]");
    EXPECT_EQ(findings_in(kept).at(0).launch, 1);

    const Job tested = followed_by(start, "test_output", 0);
    expect_one(tested, "uninitialized-read global in 2", "An earlier launch, of `twice`, reads in[30]");
    EXPECT_EQ(findings_in(tested).at(0).launch, 2);

    EXPECT_EQ(told(followed_by(followed_by(start, "fill_first", 32), "twice", 0)), "");
}

TEST(UnsetValues, GoThroughDeviceVariables) {
    const Job start = job_for("keep", 30, Fill::Unset);
    expect_one(followed_by(start, "fetch", 0), "uninitialized-read global in 2", "kept[30]");
    EXPECT_EQ(told(followed_by(followed_by(start, "keep", 32), "fetch", 0)), "");
}

TEST(UnsetValues, AProgramsLaunchLeavesThemForTheHostToJudge) {
    Job job = job_for("twice", 0, Fill::Unset);
    job.leaves_results = false;
    const Record record = test::simulate(job);
    EXPECT_THAT(record.launches[0].faults, IsEmpty());
    EXPECT_EQ(unset_cells(*record.cells.elements[0]), 0);
    EXPECT_EQ(record.cells.set[1]->count(), 0);
    const auto faults = record.cells.unset.at(1)->faults_in(8, 4);
    ASSERT_EQ(faults.size(), 1);
    EXPECT_EQ(std::pair(faults[0]->array, faults[0]->elements), std::pair(std::string("in"), u64{32}));

    Job next = job_for("take_back", 4);
    next.leaves_results = false;
    next.unset = record.cells.unset;
    next.buffers[1].set = record.cells.set[1];
    const auto passed_on = test::simulate(next).cells.unset.at(0);
    EXPECT_EQ(passed_on->faults_in(0, 16), faults);
    EXPECT_THAT(passed_on->faults_in(16, 112), IsEmpty());
}

TEST(UnsetValues, AnAtomicUsesItsOperandButAnExchangeNotItsTarget) {
    expect_one(job_for("into_atomic", 0, Fill::Unset), "uninitialized-read global in 32", "goes into an atomic");
    EXPECT_EQ(told(job_for("exchange", 0, Fill::Unset)), "");
}

TEST(UnsetValues, OnlyTheBlocksThatMeetOneAreFollowedOnAnyNumberOfCores) {
    Job job = job_for("last_block_only", 700, Fill::Unset);
    job.launches[0].shape.grid = {1000};
    job.buffers[1].shape = {32000};
    Control control;
    const LaunchSummary alone = sim::run(job, control, {.threads = 1}).launches[0];
    EXPECT_THAT(alone.blocks_with_unset, ElementsAre(700));
    EXPECT_EQ(alone.faults.at(0).evidence.unset.result, "out[22400]");
    EXPECT_TRUE(sim::run(job, control, {.threads = 2, .chunk_ops = 256}).launches[0] == alone);
}

TEST(LocalArrays, AnOverrunIsNamedAndSparesTheNeighbour) {
    EXPECT_EQ(told(job_for("neighbours", 8)), "");
    expect_one(job_for("neighbours", 10), "out-of-bounds local first 2", "writes first[8]");
    EXPECT_THAT(told(job_for("neighbours", 10)), HasSubstr("a size of 10, but `first` has room for only 8"));
    EXPECT_EQ(test::values(test::simulate(job_for("neighbours", 10)), 1)[0], 100);
}

TEST(LocalArrays, APointerKeepsItsArrayThroughCalls) {
    EXPECT_EQ(told(job_for("passed_array", 5)), "");
    expect_one(job_for("passed_array", 6), "out-of-bounds local large 1", "reads large[5]");
    EXPECT_EQ(told(job_for("nested_arrays", 6)), "");
}

// On an H200, an optimised build of such a sum runs 62 calls deep and fails at 64.
TEST(Stack, OverflowsWhereAnOptimisedBuildDoes) {
    EXPECT_EQ(told(job_for("deep", 62)), "");
    Job job = job_for("deep", 70);
    expect_one(job, "stack-overflow   0", "cudaLimitStackSize");
    job.stack_bytes = 2048;
    EXPECT_EQ(told(job), "");
    expect_one(job_for("deep_with_array", 100), "stack-overflow   0", "at least 32 bytes");
    EXPECT_EQ(told(job_for("deep_but_a_loop", 300)), "");
}

TEST(Stack, TakesNoAtomics) { expect_one(job_for("local_atomic", 0), "invalid-atomic local count 0", "__shared__"); }

TEST(VectorTypes, AMisalignedPointerIsFoundThoughItsFieldsAreAligned) {
    for (const char* kernel : {"vector_fields", "vector_argument", "vector_cast"}) {
        EXPECT_EQ(told(job_for(kernel, 4)), "");
        expect_one(job_for(kernel, 1), "misaligned global in 0", "reads in[1]");
    }
    EXPECT_EQ(told(job_for("vector_if_aligned", 1)), "");
}

TEST(DynamicShared, TwoArraysMustNotOverwriteEachOther) {
    const auto with_shared = [](std::string_view kernel, int n) {
        Job job = job_for(kernel, n);
        job.launches[0].shape.shared_bytes = 256;
        return job;
    };
    expect_one(with_shared("two_dynamic", 0), "shared-overlap shared keys 32", "the store to `counts`");
    EXPECT_EQ(told(with_shared("two_dynamic", 32)), "");
    EXPECT_EQ(told(with_shared("dynamic_in_helper", 0)), "");
}

TEST(Printf, WhatAGpuPrintsWronglyIsReported) {
    EXPECT_EQ(told(job_for("formats", 0)), "");
    // Calls in a row share the memory for their values.
    EXPECT_EQ(told(job_for("formats", 8)), "");
    expect_one(job_for("formats", 9), "invalid-printf   0", "%d needs value 2");
    int n = 0;
    for (const char* part :
         {"does not have the conversion %zu", "%d is given value 1 after the format, which is a float",
          "%f is given value 1 after the format, which has 4 bytes", "%d needs value 2",
          "%d is given value 1 after the format, which has 8 bytes", "%.*f", "%d needs value 1"})
        expect_one(job_for("formats", ++n), "invalid-printf   0", part);
}

TEST(Causes, AnOverflowInAnIndexIsNamedButNotTheWrappingOfAHash) {
    EXPECT_EQ(told(job_for("scaled_index", 60000000)), "");
    EXPECT_THAT(told(job_for("scaled_index", 100000000)), HasSubstr("22 * 100,000,000 is 2,200,000,000"));
    EXPECT_THAT(told(job_for("hashed_index", 50)), AllOf(HasSubstr("out-of-bounds"), Not(HasSubstr("overflow"))));
}

TEST(Causes, AliasedParametersGoByTheNameOnTheLine) {
    Job job = job_for("shift_left", 32);
    job.launches[0].arguments[0] = job.launches[0].arguments[1];
    EXPECT_THAT(told(job), AllOf(HasSubstr("reads in[32] on line"), HasSubstr("reads in[1] on line")));
}

std::optional<LostValues> lost_in(std::string_view kernel, u32 threads, int n) {
    return test::simulate(job_for(kernel, n, Fill::Index, threads)).launches[0].lost_values;
}

TEST(LostValues, AreThoseThatAReductionDrops) {
    for (const char* kernel : {"tree_sum", "tree_max"}) {
        EXPECT_FALSE(lost_in(kernel, 128, 0));
        EXPECT_EQ(lost_in(kernel, 96, 0).value_or(LostValues()).lost, 32) << kernel;
    }
    EXPECT_EQ(lost_in("tree_sum", 128, 1).value_or(LostValues()).lost, 64);
    EXPECT_FALSE(lost_in("shuffle_sum", 32, 16));
    EXPECT_EQ(lost_in("shuffle_sum", 32, 8).value_or(LostValues()).lost, 16);
    for (const int entries : {3, 100}) EXPECT_FALSE(lost_in("look_up", 128, entries));
    EXPECT_EQ(lost_in("tree_sum", 65, 0).value_or(LostValues()).index, 64);

    const Job job = job_for("tree_sum", 0, Fill::Index, 96);
    EXPECT_THAT(lost_values_note({job, job.launches[0], test::simulate(job).launches[0]}),
                AllOf(HasSubstr("in[2] is loaded"), HasSubstr("no further than part[2]"), HasSubstr("power of two")));
}

}  // namespace
}  // namespace gridlens::findings::value_tests
