#include "app/run/runner.h"

#include <fmt/format.h>

#include "app/run/gpu_checks.h"
#include "app/run/growth.h"
#include "app/run/host_calls.h"

namespace gridlens::run {
namespace {

/// Drawing a new record holds the window up for a time that grows with its cells, which must stay a small part.
std::chrono::milliseconds time_between_partial_records(const Job& job) {
    constexpr u64 cells_a_millisecond = 16000;
    u64 elements = 0;
    for (const Buffer& buffer : job.buffers) elements = std::max(elements, buffer.elements());
    const u64 threads = std::min(job.launches[job.shown].shape.threads(), most_threads);
    return std::chrono::milliseconds(400 + (threads + std::min(elements, most_elements)) / cells_a_millisecond);
}

}  // namespace

Outcome Runner::plan(std::shared_ptr<const scene::Scene> scene, const scene::Setup& setup, Control& control) {
    if (scene != scene_) source_ = source_of(*scene, tools_);
    scene_ = std::move(scene);
    Outcome outcome = {.scene = scene_, .setup = setup, .source = source_};
    source_->plan(outcome, control);
    return outcome;
}

std::shared_ptr<const Outcome> Runner::run(std::shared_ptr<const scene::Scene> scene, const scene::Setup& setup,
                                           Control& control) {
    RunControl unheard(control);
    std::shared_ptr<const Outcome> outcome = run_for_picture(std::move(scene), setup, unheard);
    return outcome->verdict.checking ? checked(*outcome, simulation_of(outcome->job(), control), control) : outcome;
}

std::shared_ptr<const Outcome> Runner::run_for_picture(std::shared_ptr<const scene::Scene> scene,
                                                       const scene::Setup& setup, RunControl& control) {
    auto outcome = std::make_shared<Outcome>(plan(std::move(scene), setup, control));
    if (control.on_planned) control.on_planned();
    run_until_fitted(*outcome->scene, outcome->record, outcome->plan.job, [&] { execute(*outcome, control); });
    outcome->verdict = source_->verdict(*outcome, outcome->record);
    if (!outcome->verdict.checking) {
        judge_host_calls(*outcome, control);
        return outcome;
    }
    const std::optional<Simulation> quick = quick_simulation_of(outcome->job(), control);
    return quick ? checked(*outcome, *quick, control) : outcome;
}

void Runner::execute(Outcome& outcome, RunControl& control) {
    sim::Options simulating;
    if (control.on_partial) {
        simulating.partial_every = time_between_partial_records(outcome.job());
        simulating.on_partial = [&](Record so_far) {
            auto partial = std::make_shared<Outcome>(outcome);
            partial->record = std::move(so_far);
            control.on_partial(std::move(partial));
        };
    }
    const std::string reason = source_->needs_simulator_because();
    Execution done = reason.empty() ? engine_->run(outcome.job(), simulating, control)
                                    : Execution{sim::run(outcome.job(), control, simulating), reason};
    outcome.record = std::move(done.record);
    outcome.slower_because = std::move(done.slower_because);
}

std::string engine_text(const Record& record) {
    if (record.engine == Engine::Simulator) return "the CPU simulator";
    return fmt::format("{} ({})", record.device,
                       record.engine == Engine::GpuInterop ? "CUDA-OpenGL interop" : "host copy");
}

}  // namespace gridlens::run
