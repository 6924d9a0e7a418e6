// A run that takes long: what is shown meanwhile, and stopping it.
#include "app/document/document.h"
#include "app/native/tools.h"
#include "app/run/commands.h"
#include "app/run/live_frame.h"
#include "app/run/runner.h"
#include "tests/app/scenes.h"

namespace gridlens::test {
namespace {

/// With `turns` as it stands, it would take an hour.
constexpr std::string_view long_scene = R"(format = 1
title = "Slow"
code = '''
__global__ void slow(float* c, int turns) {
    float sum = 0;
    for (int k = 0; k < turns; ++k) sum += k;
    c[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
'''
[sliders]
turns = { value = 100000, min = 0, max = 100000 }
blocks = { value = 200000, min = 1, max = 200000 }
[buffers]
c = { shape = ["32 * blocks"] }
[[launch]]
kernel = "slow"
grid = ["blocks"]
block = [32]
args = ["c", "turns"]
)";

TEST(LongRun, ShowsItsFinishedBlocksUntilItIsStoppedOrReplaced) {
    use_build_cache();
    run::RunService service([] { return std::make_unique<run::Runner>(native::tools()); }, {}, {});
    run::LiveFrame live(service);
    document::Document work(scene::parse_scene(std::string(long_scene), "slow.toml", {}), {});
    const auto follow_until = [&](const auto& done) {
        do {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
            live.follow(work.scene(), work.state(), {});
        } while (!done() && !live.settled());
    };
    const auto shows_part = [&live] { return live.unfinished().outcome != nullptr; };
    follow_until(shows_part);
    ASSERT_TRUE(shows_part()) << live.error();
    const run::Outcome& part = *live.unfinished().outcome;
    const u64 done = part.summary().threads.launched - part.summary().threads.not_run;
    EXPECT_EQ(part.record.cells.threads->cell<ThreadCell>(done - 1).state(), ThreadState::Writes);
    EXPECT_EQ(part.record.cells.threads->cell<ThreadCell>(done).state(), ThreadState::NotRun);
    EXPECT_TRUE(part.verdict.findings.empty());
    EXPECT_EQ(live.frame().outcome, nullptr);

    EXPECT_TRUE(live.running());
    EXPECT_TRUE(live.stale());

    ASSERT_TRUE(live.stop_run());
    follow_until(shows_part);
    EXPECT_FALSE(shows_part());
    EXPECT_THAT(live.error(), testing::HasSubstr("stopped"));
    EXPECT_TRUE(live.stale());

    run::set_value(work.state(), "turns", 99999);
    follow_until(shows_part);
    EXPECT_TRUE(shows_part());
    EXPECT_EQ(live.error(), "");

    // There is one thread for runs, so this can end only if the others were cancelled.
    run::set_value(work.state(), "blocks", 2);
    follow_until([] { return false; });
    EXPECT_FALSE(shows_part());
    ASSERT_NE(live.frame().outcome, nullptr);
    EXPECT_EQ(live.frame().outcome->summary().threads.working(), 64);
    EXPECT_FALSE(live.stale());
}

TEST(LongRun, OneThatIsCutShortOrIdleSaysSo) {
    use_build_cache();
    const auto outcome_with = [](std::string_view statement) {
        const std::string text = with(with(long_scene, "float sum = 0;", statement), "value = 200000", "value = 4");
        const auto scene = std::make_shared<const scene::Scene>(scene::parse_scene(text, "slow.toml", {}));
        Control control;
        return run::Runner(native::tools()).run(scene, scene->deck.current.state.setup, control);
    };
    const auto endless = outcome_with("float sum = 0; while (turns > 0) {}");
    EXPECT_EQ(run::time_text(*endless, nullptr), "stopped, not done");
    EXPECT_THAT(endless->verdict.notes.at(0).text, testing::HasSubstr("when the launch was stopped count as masked"));
    const auto idle = outcome_with("float sum = 0; if (turns > 0) return;");
    EXPECT_EQ(run::time_text(*idle, nullptr), "4 of 4 blocks done");
    EXPECT_THAT(idle->verdict.notes.at(0).text, testing::HasSubstr("Every thread is masked"));
}

}  // namespace
}  // namespace gridlens::test
