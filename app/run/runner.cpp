#include "app/run/runner.h"

#include <fmt/format.h>

#include "app/guess/growth.h"
#include "app/run/captured_run.h"
#include "app/run/engine_choice.h"
#include "app/run/gpu_checks.h"
#include "app/run/host_calls.h"
#include "app/run/onlooker.h"
#include "app/run/program.h"
#include "app/scene/host_script.h"
#include "gpu/device/soundness.h"

namespace gridlens::run {

std::string engine_text(const Record& record) {
    if (record.engine == Engine::Simulator) return "the CPU simulator";
    return fmt::format("{} ({})", record.device,
                       record.engine == Engine::GpuInterop ? "CUDA-OpenGL interop" : "host copy");
}

Runner::Runner(EngineChoice choice, std::shared_ptr<device::GlBuffers> gl) : choice_(choice), gl_(std::move(gl)) {}

std::shared_ptr<const Outcome> Runner::run(std::shared_ptr<const scene::Scene> scene, const scene::Setup& setup,
                                           Control& control) {
    std::shared_ptr<const Outcome> outcome = run_for_picture(std::move(scene), setup, control);
    return outcome->verdict.checking ? checked(*outcome, simulation_of(outcome->job(), control), control) : outcome;
}

std::shared_ptr<const Outcome> Runner::run_for_picture(std::shared_ptr<const scene::Scene> scene,
                                                       const scene::Setup& setup, Control& control) {
    auto outcome = std::make_shared<Outcome>(Outcome{.scene = std::move(scene), .setup = setup});
    if (outcome->scene->capture) {
        run_captured(*outcome, control);
        return outcome;
    }
    outcome->listing = scene::listing_of(*outcome->scene, setup.values);
    outcome->plan = scene::plan_of(*outcome->scene, setup, program_of(*outcome, control));
    add_registers(outcome->plan.job, *outcome->scene, outcome->listing.source, control);
    note_compiled();
    guess::run_until_fitted(*outcome->scene, outcome->record, outcome->plan.job,
                            [&] { run_engine(*outcome, control); });
    outcome->verdict = findings::verdict_of(outcome->job(), outcome->record, guess::guessed_buffers(*outcome->scene));
    if (!outcome->verdict.checking) {
        judge_host_calls(*outcome, control);
        return outcome;
    }
    const std::optional<Simulation> quick = quick_simulation_of(outcome->job(), control);
    return quick ? checked(*outcome, *quick, control) : outcome;
}

std::shared_ptr<const ptx::Program> Runner::program_of(const Outcome& outcome, Control& control) {
    if (compiled_scene_ != outcome.scene) programs_.clear();
    compiled_scene_ = outcome.scene;
    const source::CompileInput& source = outcome.listing.source;
    const std::string key = source::content_key(source);
    auto& program = programs_[key];
    if (!program) program = compile_scene(*outcome.scene, source, control);
    return program;
}

void Runner::run_engine(Outcome& outcome, Control& control) {
    outcome.slower_because = choice_ == EngineChoice::Cpu ? "The simulator was asked for." : no_gpu_because_;
    if (outcome.slower_because.empty() && choice_ == EngineChoice::Auto && repeats_itself(outcome.job()))
        outcome.slower_because = "Every thread runs the same loops, which the simulator can cut short.";
    if (outcome.slower_because.empty()) {
        try {
            if (!gpu_) gpu_ = device::Gpu::open(gl_);
            outcome.record = choice_ == EngineChoice::Auto ? run_unless_stuck(*gpu_, outcome.job(), control)
                                                           : gpu_->run(outcome.job(), control);
            if (outcome.record.engine == Engine::Simulator) {
                outcome.slower_because = "A thread loops for very long, which the simulator gets through sooner.";
                return;
            }
            outcome.slower_because = gpu_->interop_refusal();
            return;
        } catch (const Unsupported& error) {
            if (dynamic_cast<const device::GpuLost*>(&error) != nullptr) gpu_.reset();
            if (choice_ == EngineChoice::Gpu) throw;
            outcome.slower_because = error.what();
            if (!gpu_) no_gpu_because_ = error.what();
        }
    }
    outcome.record = simulate_outcome(outcome, control);
}

}  // namespace gridlens::run
