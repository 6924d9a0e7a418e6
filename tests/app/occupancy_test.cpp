// Occupancy, against what the CUDA runtime answered on an H100.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "app/cli/cli.h"
#include "app/native/tools.h"
#include "app/run/gpus.h"
#include "tests/support/folders.h"

namespace gridlens::run {
namespace {

TEST(Occupancy, MatchesAnH100) {
    const model::GpuModel gpu = gpu_named("H100", run::core_tools());
    const auto rows = test::read_table("occupancy.csv");
    ASSERT_EQ(rows.size(), 833);
    for (const auto& row : rows) {
        const auto number = [&row](const char* column) { return static_cast<u32>(std::stoul(row.at(column))); };
        EXPECT_EQ(
            occupancy_of(gpu, {number("threads_per_block"), number("registers_per_thread"), number("shared_bytes")})
                .blocks,
            number("blocks_per_sm"))
            << testing::PrintToString(row);
    }
}

TEST(Occupancy, NamesWhatRunsOutOnEveryGpu) {
    using testing::ElementsAre;
    for (const char* id : {"t4", "a100", "rtx3090", "rtx4090", "h100", "b200", "rtx5090"}) {
        const model::GpuModel gpu = gpu_named(id, run::core_tools());
        const model::Occupancy full = occupancy_of(gpu, {256, 16, 0});
        EXPECT_EQ(full.warps, full.most_warps) << id;
        EXPECT_THAT(full.limits, ElementsAre("warps")) << id;
        EXPECT_THAT(occupancy_of(gpu, {32, 16, 0}).limits, ElementsAre("blocks")) << id;
        EXPECT_THAT(occupancy_of(gpu, {256, 128, 0}).limits, ElementsAre("registers")) << id;
        const auto most = static_cast<u32>(gpu.opt_in_bytes);
        EXPECT_EQ(occupancy_of(gpu, {64, 16, most}).blocks, 1) << id;
        EXPECT_EQ(occupancy_of(gpu, {64, 16, most + 1}).blocks, 0) << id;
    }
}

TEST(Occupancy, PresetsGiveThePublishedTeraflops) {
    const std::map<std::string, double> published = {{"t4", 8.1},       {"a100", 19.5},    {"rtx3090", 35.6},
                                                     {"rtx4090", 82.6}, {"h100", 67},      {"h200", 67},
                                                     {"b200", 75},      {"rtx5090", 104.8}};
    ASSERT_EQ(gpu_presets().size(), published.size());
    for (const model::GpuModel& gpu : gpu_presets())
        EXPECT_NEAR(2e-12 * gpu.sms * gpu.lanes * gpu.clock_hertz, published.at(gpu.id), 0.1) << gpu.id;
    EXPECT_EQ(gpu_named("", run::core_tools()), model::GpuModel());
}

TEST(Occupancy, IsACommand) {
    std::ostringstream out, err;
    ASSERT_EQ(cli::run({"occupancy", "--gpu", "h100", "--block", "256", "--registers", "64", "--shared", "0",
                        "--report", "-"},
                       {}, out, err),
              0);
    EXPECT_EQ(nlohmann::json::parse(out.str())["blocks_per_sm"], 4);
    EXPECT_EQ(cli::run({"occupancy", "--gpu", "h10", "--block", "256"}, {}, out, err), 2);
    EXPECT_THAT(err.str(), testing::HasSubstr("did you mean h100?"));
    EXPECT_EQ(cli::run({"occupancy", "--gpu", "attached", "--block", "256"}, {}, out, err),
              native::tools().attached_gpu().model ? 0 : 3);
    EXPECT_EQ(cli::run({"occupancy", "--block", "1025"}, {}, out, err), 2);
}

}  // namespace
}  // namespace gridlens::run
