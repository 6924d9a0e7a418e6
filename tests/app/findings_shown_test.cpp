// The choice of an engine, and a finding on the timeline.
#include "app/native/engine.h"
#include "app/run/commands.h"
#include "app/run/timeline.h"
#include "tests/sim/jobs.h"

namespace gridlens::run {
namespace {

constexpr std::string_view shown_source = R"(
__global__ void shifts(int* a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int next = a[i + 1];
    a[i] = next;
}
__global__ void repeats(int* a) { for (int i = 0; i < 9; ++i) a[i] = i; }
)";

Job shown_job(std::string_view kernel, u32 blocks) {
    return test::job_of(shown_source, kernel, {{blocks}, {64}}, {test::ints("a", {u64{blocks} * 64 + 1}, Fill::Index)});
}

TEST(EngineChoice, KeepsThreadsThatRepeatEachOtherOffTheGpu) {
    EXPECT_TRUE(native::repeats_itself(shown_job("repeats", 2)));
    EXPECT_FALSE(native::repeats_itself(shown_job("shifts", 2)));
}

TEST(ShownFinding, TakesTheTimelineToTheSecondThreadOfARace) {
    const auto outcome = std::make_shared<Outcome>();
    outcome->scene = std::make_shared<scene::Scene>();
    outcome->source = source_of(*outcome->scene, core_tools());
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
}  // namespace gridlens::run
