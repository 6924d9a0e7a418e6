// From a scene and a setting of its sliders to an outcome: plan a job, give it to an engine, and judge the record.
#pragma once

#include <functional>

#include "app/run/engine.h"
#include "app/run/outcome.h"

namespace gridlens::run {

/// A Control that also hears of the stages of a run. Both functions are called on the run's thread, if they are set.
struct RunControl : Control {
    explicit RunControl(Control& parent) : Control(&parent, {0, 1}) {}

    /// The code is compiled, and the engine starts.
    std::function<void()> on_planned;
    /// What is done so far of a long run in the simulator. The outcome has no verdict, and its record is as
    /// sim::Options::on_partial describes.
    std::function<void(std::shared_ptr<const Outcome>)> on_partial;
};

/// A runner is used and destroyed on one thread, as its engine is.
class Runner {
public:
    explicit Runner(const Tools& tools, std::unique_ptr<ExecutionEngine> engine = std::make_unique<SimulatorEngine>())
        : tools_(tools), engine_(std::move(engine)) {}

    /// Compiles, and runs nothing: the outcome has its listing and its plan, and no record.
    Outcome plan(std::shared_ptr<const scene::Scene> scene, const scene::Setup& setup, Control& control);
    /// Returns when the verdict is final.
    std::shared_ptr<const Outcome> run(std::shared_ptr<const scene::Scene> scene, const scene::Setup& setup,
                                       Control& control);
    /// Returns as soon as there is a picture. The verdict on a large run on a GPU is then still `checking`, and
    /// gpu_checks.h has the way to finish it.
    std::shared_ptr<const Outcome> run_for_picture(std::shared_ptr<const scene::Scene> scene, const scene::Setup& setup,
                                                   RunControl& control);

    const ExecutionEngine& engine() const { return *engine_; }

private:
    void execute(Outcome& outcome, RunControl& control);

    const Tools& tools_;
    std::unique_ptr<ExecutionEngine> engine_;
    std::shared_ptr<const scene::Scene> scene_;  ///< the last that was planned
    std::shared_ptr<LaunchSource> source_;       ///< of that scene
};

/// "the CPU simulator", "NVIDIA H100 (CUDA-OpenGL interop)".
std::string engine_text(const Record& record);

}  // namespace gridlens::run
