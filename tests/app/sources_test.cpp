// The two sources of launches, and the tools that they are handed.
#include <gmock/gmock.h>

#include "app/run/gpus.h"
#include "app/run/lessons.h"
#include "app/run/runner.h"
#include "app/scene/captured.h"
#include "app/scene_file/scene_file.h"
#include "gpu/capture/format/capture.h"
#include "gpu/compile/compiler.h"
#include "gpu/platform/files.h"
#include "tests/app/scenes.h"

namespace gridlens::test::sources {
namespace {

std::shared_ptr<const scene::Scene> shared(scene::Scene scene) {
    return std::make_shared<scene::Scene>(std::move(scene));
}

scene::Scene stored_capture() { return scene_file::load(source_folder() / "tests/data/capture_format_2.glcap"); }

/// This computer's compiler, with a count of what it is asked for.
struct CountingCompiler final : run::Compiler {
    bool is_installed() const override { return true; }
    scene::Headers local_headers(const scene::Scene& scene) const override { return scene.headers; }
    std::string compile(const source::CompileInput& input, Build build, Control& control) const override {
        ++compiles;
        return build == Build::Debug ? compile::to_ptx(input, cache_folder() / "ptx", control)
                                     : compile::to_optimised_ptx(input, cache_folder() / "ptx", control);
    }
    std::string usage_report(std::string_view ptx, int capability, Control& control) const override {
        ++reports;
        return compile::usage_report(ptx, capability, cache_folder() / "ptx", control);
    }
    mutable int compiles = 0, reports = 0;
};

TEST(Sources, TheCoreRunsALessonAndRefusesOtherCode) {
    const auto lesson = shared(run::lesson_scene(*run::find_lesson(run::opening_lesson)));
    const scene::Setup& setup = lesson->deck.current.state.setup;
    Control control;
    run::Runner runner(run::core_tools());
    EXPECT_GT(runner.run(lesson, setup, control)->summary().threads.working(), 0);
    EXPECT_THROW(runner.run(shared(scene::with_code(*lesson, lesson->code + "int edited;\n")), setup, control),
                 Unsupported);
    EXPECT_THROW(run::gpu_named("attached", run::core_tools()), Unsupported);
}

TEST(Sources, RegistersAreAskedForOnceForAllLaunchesAndSetups) {
    use_build_cache();
    const std::string launch = "[[launch]]\nkernel = 'sum'\ngrid = [1]\nblock = [1024]\nargs = ['a', 'n']\n";
    const auto scene = shared(scene::parse_scene(
        "code = '__global__ void sum(int* a, int n) { for (int i = 0; i < n; ++i) a[threadIdx.x] += i; }'\n"
        "[sliders]\nn = { value = 2 }\n[buffers]\na = { shape = [1024], fill = 'zeros' }\n" +
            launch + launch,
        "sum"));
    const CountingCompiler compiler;
    const run::Tools tools = {compiler, run::core_tools().stopwatch, run::core_tools().attached_gpu};
    run::Runner runner(tools);
    Control control;
    for (const i64 n : {2, 3}) {
        const run::Outcome planned = runner.plan(scene, {.values = {{"n", n}}}, control);
        EXPECT_GT(planned.job().launches.at(1).registers, 0);
        EXPECT_TRUE(planned.record.launches.empty());
    }
    EXPECT_EQ(compiler.compiles, 2);
    EXPECT_EQ(compiler.reports, 1);
}

TEST(Sources, ACaptureRunsWithoutACompilerOrWrittenLaunches) {
    const auto scene = shared(stored_capture());
    const capture::Capture& made = *scene->capture();
    EXPECT_TRUE(scene->launches.empty());
    ASSERT_EQ(scene->launch_count(), made.launches.size());
    Control control;
    const std::size_t last = made.launches.size() - 1;
    const auto outcome = run::Runner(run::core_tools()).run(scene, {.launch = last}, control);
    EXPECT_EQ(outcome->summary().threads, made.launches[last].summary.threads);
    EXPECT_EQ(outcome->source->launch(*outcome, 0).shape, made.launches[0].shape);
}

TEST(Sources, ACaptureWithoutLaunchesIsKeptAndSaysSo) {
    auto made = std::make_shared<capture::Capture>();
    made->files = {{"idle.cu", "int main() {}"}};
    made->host = std::make_shared<model::host::Program>();
    const scene::Scene idle = scene::with_capture({.code = "int main() {}"}, made);
    const auto reopened = shared(scene::parse_scene(scene_text(idle, idle.deck), "idle"));
    EXPECT_FALSE(scene::awaits_proposal(*reopened));
    Control control;
    EXPECT_THAT([&] { run::Runner(run::core_tools()).run(reopened, {}, control); },
                testing::ThrowsMessage<BadInput>(testing::HasSubstr("launched no kernel")));
}

}  // namespace
}  // namespace gridlens::test::sources
