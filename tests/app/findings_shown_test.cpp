// Findings on their way from a record to the user: beside a GPU's record, and on the timeline.
#include "app/document/commands.h"
#include "app/document/further_checks.h"
#include "app/document/timeline.h"
#include "tests/sim/jobs.h"

namespace gridlens::document {
namespace {

constexpr std::string_view shown_source = R"(
__global__ void shifts(int* a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int next = a[i + 1];
    a[i] = next;
}
__device__ int lock;
__global__ void locks(int* a) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    a[0] += 1;
    __threadfence();
    atomicExch(&lock, 0);
}
__global__ void repeats(int* a) { for (int i = 0; i < 9; ++i) a[i] = i; }
)";

Job shown_job(std::string_view kernel, u32 blocks) {
    return test::job_of(shown_source, kernel, {{blocks}, {64}}, {test::ints("a", {u64{blocks} * 64 + 1}, Fill::Index)});
}

/// The simulator's record, less what the GPU engine does not look for.
Record as_from_a_gpu(const Job& job) {
    Record record = test::simulate(job);
    record.all_checked = false;
    std::erase_if(record.launches[0].faults, needs_simulator);
    record.cells.elements[0] = std::make_shared<HostStore>(record.cells.elements[0]->bytes());
    return record;
}

TEST(FurtherChecks, AreAddedToASmallLaunchAndOwnedUpToInALargeOne) {
    Control control;
    const Job small = shown_job("shifts", 2), large = shown_job("shifts", 2049);
    Record record = as_from_a_gpu(small);
    add_further_checks(small, record, control);
    EXPECT_EQ(findings::verdict_of(small, record).findings.at(0).elements, 127U);
    EXPECT_EQ(record.cells.elements[0]->cell<ElementCell>(1).flags, ElementCell::read_raced);
    EXPECT_THAT(findings::checks_of(record), testing::Contains("read-write-race"));

    record = as_from_a_gpu(large);
    add_further_checks(large, record, control);
    EXPECT_THAT(findings::not_checked(record), testing::HasSubstr("read-write races"));
}

TEST(FurtherChecks, ClearTheWritesUnderALock) {
    Control control;
    const Job job = shown_job("locks", 2);
    Record record = as_from_a_gpu(job);
    record.launches[0].faults = {{.kind = FindingKind::WriteRace, .buffer = 0, .array = "a", .elements = 1}};
    add_further_checks(job, record, control);
    EXPECT_THAT(record.launches[0].faults, testing::IsEmpty());
}

TEST(FurtherChecks, KeepThreadsThatRepeatEachOtherOffTheGpu) {
    EXPECT_TRUE(repeats_itself(shown_job("repeats", 2)));
    EXPECT_FALSE(repeats_itself(shown_job("shifts", 2)));
}

TEST(ShownFinding, TakesTheTimelineToTheSecondThreadOfARace) {
    const auto outcome = std::make_shared<Outcome>();
    outcome->scene = std::make_shared<scene::Scene>();
    outcome->plan.job = shown_job("shifts", 2);
    outcome->record = test::simulate(outcome->job());
    scene::State state;
    const auto move =
        show_finding(state, *outcome, findings::verdict_of(outcome->job(), outcome->record).findings.at(0));
    EXPECT_EQ(state.selection.element, 1);
    Control control;
    Timeline timeline(outcome);
    const Position position = timeline.moved(state.cursor, move.value(), control);
    EXPECT_EQ(timeline.stop_at(position.cursor, control).moment.block->tick.line,
              test::line_of(shown_source, "a[i] = next"));
}

}  // namespace
}  // namespace gridlens::document
