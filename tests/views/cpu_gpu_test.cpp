#include <gtest/gtest.h>

#include "app/native/open.h"
#include "app/views/cpu/step_comparison.h"
#include "tests/views/viewing.h"

namespace gridlens::test {
namespace {
namespace cpu_gpu {

using scene::ViewKind;

TEST(Lockstep, TheAluTakesEachTurnALaneAtATime) {
    // Three threads: all run line 1, two run line 2 and reach a barrier with the third; then all run line 4.
    const std::vector<Tick> ticks = {
        {0, 0, 1, 0b111}, {0, 0, 2, 0b101}, {0, 0, 3, 0b111, true}, {0, 0, 4, 0b111, true}};
    const model::StepCounts counts = model::count_steps(ticks, 3);
    EXPECT_EQ(counts, (model::StepCounts{.warp_steps = 4, .alu_steps = 11, .padding = u64{4} * 29}));
    EXPECT_EQ(counts.switched_off(), 1U);
    EXPECT_EQ(model::alu_after(ticks, 3), (model::StepPlace{.tick = 2, .lane = 0, .begun = 1}));
    EXPECT_EQ(model::alu_after(ticks, 5), (model::StepPlace{.tick = 2, .lane = 1, .begun = 2}));
    EXPECT_EQ(model::alu_after(ticks, 10), (model::StepPlace{.tick = 3, .lane = 1, .begun = 3, .done = 2}));
    EXPECT_EQ(model::alu_after(ticks, 99), model::alu_after(ticks, 11));
    EXPECT_EQ(model::warps_after(ticks, 3), (model::StepPlace{.tick = 2, .begun = 3}));
    EXPECT_EQ(model::warps_after(ticks, 4).done, 3U);
}

TEST(CpuGpu, TheAlusStepsAreTheLinesThatThreadsRun) {
    for (const char* lesson : {"square", "vector-add", "matrix-add", "volume"}) {
        Viewing shown(native::open_scene(lesson), ViewKind::CpuGpu);
        // These kernels have no loop, so a thread runs a line at most once. The signature is no step.
        double lines = 0;
        for (const auto& [line, threads] : shown.outcome()->summary().line_threads)
            lines += line == shown.outcome()->launch_text().first_line ? 0 : static_cast<double>(threads);
        EXPECT_EQ(shown.fact("cpu_steps"), lines) << lesson;
        EXPECT_EQ(shown.fact("gpu_done"), shown.outcome()->shape().threads()) << lesson;
    }
}

TEST(CpuGpu, BothSidesFollowTheStepsWithTheirOwnRegisters) {
    Viewing shown(native::open_scene("square"), ViewKind::CpuGpu);
    const auto each = static_cast<i64>(shown.fact("gpu_steps")) / 2;
    EXPECT_EQ(shown.fact("cpu_steps"), 64 * each);
    EXPECT_EQ(shown.fact("cpu_done"), 2);

    shown.diagram()->controls().at(0).set(shown.state, each + 1);
    const views::StepComparison race = views::compare_steps(shown.frame(), shown.cache, shown.control);
    ASSERT_TRUE(race.alu.state && race.warps.state);
    const auto i_of = [](const std::optional<BlockState>& state, u32 lane) {
        const std::vector<VariableValue>& variables = state->lanes[lane].variables;
        return std::ranges::find(variables, "i", &VariableValue::name)->text;
    };
    EXPECT_EQ(i_of(race.alu.state, race.alu.lane), "1");
    EXPECT_EQ(i_of(race.warps.state, 7), "39");
    EXPECT_EQ(std::pair(race.alu.done, race.warps.done), (std::pair<u64, u64>(1, 32)));
    shown.click("block 0, thread 39");
    EXPECT_EQ(shown.state.selection.thread, (ThreadPlace{{0, 0, 0}, {39, 0, 0}}));
}

TEST(CpuGpu, MaskedAndMissingLanesAreToldApart) {
    Viewing shown(native::open_scene("vector-add"), ViewKind::CpuGpu);
    shown.state.setup.values["bx"] = 40;
    shown.state.setup.values["n"] = 70;
    // Block 1 has 30 working threads, all in its first warp; every second warp has only 8 threads.
    EXPECT_EQ(shown.fact("off_lane_steps"), 2);
    EXPECT_EQ(shown.fact("empty_lane_steps"), 24 * (4 + 3));
}

TEST(CpuGpu, ALargeLaunchIsSampledAndSaysSo) {
    Viewing shown(native::open_scene("vector-add"), ViewKind::CpuGpu);
    shown.state.setup.values["n"] = 64;
    const double block_steps = shown.fact("gpu_steps");
    shown.state.setup.values["n"] = 1 << 19;
    EXPECT_EQ(shown.fact("gpu_steps"), block_steps * (1 << 13));
    EXPECT_EQ(shown.fact("cpu_done"), 1 << 14);
    EXPECT_TRUE(shown.says("scaled up from 64 blocks"));
}

TEST(Chip, ALaunchFillsTheSmsThatItHasBlocksFor) {
    Viewing shown(native::open_scene("vector-add"), ViewKind::Chip);
    shown.state.view.hardware.gpu = "t4";
    EXPECT_EQ(shown.fact("busy_sms"), 2);
    EXPECT_EQ(shown.fact("resident_threads"), 128);
    EXPECT_EQ(shown.fact("sm"), 1);

    // A T4's 40 SMs hold 16 blocks each, so blocks of one warp leave it half empty.
    shown.state.setup.values["n"] = 100000;
    shown.state.setup.values["bx"] = 32;
    EXPECT_EQ(shown.fact("filled_percent"), 50);
    shown.click("SM 17");
    EXPECT_EQ(shown.fact("sm"), 17);
    shown.state.cursor.time = Time{3};
    EXPECT_EQ(shown.fact("busy_sms"), 3);

    shown.state.setup.values["bx"] = 2048;
    EXPECT_EQ(shown.fact("busy_sms"), 0);
    EXPECT_TRUE(shown.says("refuses"));
}

}  // namespace cpu_gpu
}  // namespace
}  // namespace gridlens::test
