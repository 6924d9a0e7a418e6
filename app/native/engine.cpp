#include "app/native/engine.h"

#include <algorithm>

#include "app/native/tools.h"
#include "gpu/device/attached.h"
#include "gpu/device/driver.h"
#include "gpu/ptx/dependence.h"

namespace gridlens::native {
namespace {

/// Opens the GPU for the first job. An automatic engine simulates what the GPU cannot run, or would run more slowly.
class GpuEngine final : public run::ExecutionEngine {
public:
    GpuEngine(bool automatic, std::shared_ptr<device::GlBuffers> gl) : automatic_(automatic), gl_(std::move(gl)) {}

    run::Execution run(const Job& job, const sim::Options& simulating, Control& control) override {
        std::string reason = no_gpu_because_;
        if (reason.empty() && automatic_ && repeats_itself(job))
            reason = "Every thread runs the same loops, which the simulator can cut short.";
        try {
            if (reason.empty()) return run_on_gpu(job, control);
        } catch (const Unsupported& error) {
            if (dynamic_cast<const device::GpuLost*>(&error) != nullptr) gpu_.reset();
            if (!automatic_) throw;
            reason = error.what();
            if (!gpu_) no_gpu_because_ = reason;
        }
        return {sim::run(job, control, simulating), reason};
    }

    std::string flaw_in(const Record& record) const override { return device::flaw_in(record); }

private:
    run::Execution run_on_gpu(const Job& job, Control& control) {
        if (!gpu_) gpu_ = device::Gpu::open(gl_);
        Record record = automatic_ ? run_unless_stuck(*gpu_, job, control) : gpu_->run(job, control);
        if (record.engine == Engine::Simulator)
            return {std::move(record), "A thread loops for very long, which the simulator gets through sooner."};
        return {std::move(record), gpu_->interop_refusal()};
    }

    bool automatic_;
    std::shared_ptr<device::GlBuffers> gl_;
    std::unique_ptr<device::Gpu> gpu_;
    std::string no_gpu_because_;  ///< set once opening the GPU has failed
};

}  // namespace

std::unique_ptr<run::Runner> make_runner(EngineChoice choice, std::shared_ptr<device::GlBuffers> gl) {
    if (choice == EngineChoice::Cpu) return std::make_unique<run::Runner>(tools());
    return std::make_unique<run::Runner>(tools(),
                                         std::make_unique<GpuEngine>(choice == EngineChoice::Auto, std::move(gl)));
}

std::unique_ptr<LargeLaunches> make_large_launches(EngineChoice choice) {
    if (choice == EngineChoice::Cpu) return nullptr;
    if (choice == EngineChoice::Gpu) device::require_usable_gpu();
    try {
        // Loading the driver is quick. Starting it is not, and waits for the first large launch.
        device::driver();
    } catch (const Unsupported&) {
        return nullptr;
    }
    return std::make_unique<LargeLaunches>([] { return device::Gpu::open(); },
                                           choice == EngineChoice::Gpu ? 0 : most_simulated_work);
}

Record run_unless_stuck(device::Gpu& gpu, const Job& job, Control& control) {
    // A GPU takes a third of a second over these iterations, and the simulator a few seconds over this work.
    constexpr u64 patient_iterations = u64{1} << 17, patient_ops = u64{1} << 28;
    Job brief = job;
    brief.loop_budget = std::min(job.loop_budget, patient_iterations);
    const auto stalled = [](const LaunchSummary& launch) {
        return std::ranges::find(launch.faults, FindingKind::NoProgress, &Fault::kind) != launch.faults.end();
    };
    if (Record record = gpu.run(brief, control); std::ranges::none_of(record.launches, stalled)) return record;
    brief.loop_budget = job.loop_budget;
    brief.work_budget = std::min(job.work_budget, patient_ops);
    try {
        return sim::run(brief, control);
    } catch (const Unsupported&) {
        return gpu.run(job, control);
    }
}

bool repeats_itself(const Job& job) {
    return std::ranges::any_of(job.launches, [&job](const Launch& launch) {
        if (launch.shape.threads() <= warp_size || refusal_of(launch, *job.program)) return false;
        const ptx::Dependence uses = ptx::dependence_of(job.program, launch.entry);
        return uses.loops && !uses.stores.empty() &&
               ((uses.addresses | uses.values) & ptx::varying_inputs(launch.shape)) == 0;
    });
}

}  // namespace gridlens::native
