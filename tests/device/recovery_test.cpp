// Whatever a kernel or the driver does, the app says so and its next run works. The engine is the one that the window
// would choose: the GPU where there is one, and otherwise the simulator.
#include <GLFW/glfw3.h>
#include <gmock/gmock.h>

#include <thread>

#include "app/native/engine.h"
#include "app/render/shared_buffers.h"
#include "app/run/live_frame.h"
#include "app/run/runner.h"
#include "gpu/device/driver_backend.h"
#include "tests/device/cases.h"
#include "tests/device/engines.h"

namespace gridlens::test {
namespace {

std::shared_ptr<const scene::Scene> faulty_scene(const std::string& kernel = "faulty") {
    std::string text = data_source("device_faults.toml");
    text.replace(text.rfind("faulty"), 6, kernel);
    return std::make_shared<scene::Scene>(scene::parse_scene(text, "faults", {}));
}

std::shared_ptr<const run::Outcome> run_fault(run::Runner& runner, const std::shared_ptr<const scene::Scene>& scene,
                                              i64 fault) {
    scene::Setup setup = scene::initial_state(*scene).setup;
    setup.values["fault"] = fault;
    Control control;
    return runner.run(scene, setup, control);
}

/// The names of the kinds of finding, in order.
std::string kinds_found(const run::Outcome& outcome) {
    std::string kinds;
    for (const findings::Finding& finding : outcome.verdict.findings) kinds += findings::name_of(finding.kind);
    return kinds;
}

TEST(Recovery, EachFaultEndsInItsFindingAndTheNextRunWorks) {
    run::Runner runner = std::move(*native::make_runner(native::EngineChoice::Auto));
    const auto scene = faulty_scene();
    const Engine usual = run_fault(runner, scene, 0)->record.engine;
    i64 fault = 0;
    for (const char* kind : {"no-progress", "no-progress", "out-of-bounds", "out-of-bounds", "out-of-bounds",
                             "out-of-bounds", "division-by-zero", "no-progress", "", "assertion", "assertion"}) {
        SCOPED_TRACE(++fault);
        EXPECT_EQ(kinds_found(*run_fault(runner, scene, fault)), kind);
        const auto next = run_fault(runner, scene, 0);
        EXPECT_EQ(kinds_found(*next), "");
        EXPECT_EQ(next->record.engine, usual);
        EXPECT_EQ(next->record.cells.values[0]->cell<int>(37), 5);
    }
    const auto calls = faulty_scene("through_pointer");
    for (const i64 pointer : {1, 2}) EXPECT_EQ(kinds_found(*run_fault(runner, calls, pointer)), "assertion");
    EXPECT_EQ(run_fault(runner, calls, 0)->record.cells.values[0]->cell<int>(37), 3);
}

/// Ends the context with a kernel that nothing guards, as a display's watchdog would.
void lose_context() {
    const auto backend = device::open_driver_backend();
    const auto trapping = program("__global__ void traps() { __trap(); }");
    const auto code = backend->load(trapping->module);
    backend->launch(*code, {entry(*trapping, "traps")});
    EXPECT_THROW(backend->wait(Control(), 0), Unsupported);
}

void go_on_after_a_loss() {
    run::Runner runner = std::move(*native::make_runner(native::EngineChoice::Auto));
    const auto scene = faulty_scene();
    EXPECT_EQ(run_fault(runner, scene, 0)->record.engine, Engine::GpuHostCopy);
    lose_context();
    for (int turn = 0; turn < 2; ++turn) {
        const auto outcome = run_fault(runner, scene, 7);
        EXPECT_EQ(outcome->record.engine, Engine::Simulator);
        EXPECT_THAT(outcome->slower_because, testing::HasSubstr("shut Gridlens out of the GPU"));
        EXPECT_EQ(kinds_found(*outcome), "division-by-zero");
    }
}

class DriverRecovery : public EngineTest {};

TEST_P(DriverRecovery, TheSimulatorTakesOverFromALostContext) {
    // In a process of its own, since the other tests still need the GPU.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT((go_on_after_a_loss(), std::_Exit(HasFailure() ? 1 : 0)), testing::ExitedWithCode(0), "");
}

TEST_P(DriverRecovery, NoFrameIsMadeOfBuffersThatLackTheirStamps) {
    gpu_.reset();
    const std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> shared(
        glfwCreateWindow(1, 1, "worker", nullptr, glfwGetCurrentContext()), glfwDestroyWindow);
    const auto start = [&] {
        glfwMakeContextCurrent(shared.get());
        return native::make_runner(native::EngineChoice::Gpu, buffers_);
    };
    run::RunService service(start, [] { glfwMakeContextCurrent(nullptr); }, [] {});
    run::LiveFrame live(service);
    const auto scene = faulty_scene();
    scene::State state = scene::initial_state(*scene);
    const auto engine_shown = [&] {
        while (!live.frame().outcome || live.frame().outcome->setup != state.setup) {
            live.follow(scene, state, {});
            if (!live.error().empty()) throw Unsupported(live.error());
            std::this_thread::yield();
        }
        return live.frame().outcome->record.engine;
    };
    EXPECT_EQ(engine_shown(), Engine::GpuInterop);
    buffers_->blind = true;
    state.setup.values["fault"] = 7;
    EXPECT_EQ(engine_shown(), Engine::GpuHostCopy);
    EXPECT_THAT(live.take_notice(), testing::HasSubstr("did not get what CUDA wrote"));
}

INSTANTIATE_TEST_SUITE_P(Way, DriverRecovery, testing::Values(Way::Interop), way_name);

}  // namespace
}  // namespace gridlens::test
