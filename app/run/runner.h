// From a scene and a setting of its sliders to a record: compile, plan, choose an engine, run, analyse.
#pragma once

#include <map>
#include <memory>

#include "app/scene/listing.h"
#include "app/scene/plan.h"
#include "gpu/device/gpu.h"
#include "gpu/findings/verdict.h"
#include "gpu/model/host_program.h"

namespace gridlens::run {

enum class EngineChoice : u8 { Auto, Gpu, Cpu };

/// One run, with everything that led to it. It never changes.
struct Outcome {
    std::shared_ptr<const scene::Scene> scene;
    scene::Setup setup;
    scene::Listing listing;
    scene::Plan plan;
    Record record;
    findings::Verdict verdict;
    std::string slower_because;  ///< why a faster path was not taken; empty on the fastest
    std::shared_ptr<const model::host::Program> stated_calls;  ///< the scene's host calls, once they are judged

    /// Launches are numbered as the scene's are. A whole program's job has only the shown one.
    std::size_t launch_count() const { return scene->launches.size(); }
    const Job& job() const { return plan.job; }
    const Launch& launch() const { return plan.job.launches[plan.job.shown]; }
    const LaunchShape& shape() const { return launch().shape; }
    const LaunchSummary& summary() const { return record.launches[plan.job.shown]; }
    const scene::LaunchText& launch_text() const { return plan.launches[plan.job.shown]; }
};

/// "the CPU simulator", "NVIDIA H100 (CUDA-OpenGL interop)".
std::string engine_text(const Record& record);

/// Used and destroyed on one thread: the one whose GL context `gl` needs, if it is given.
class Runner {
public:
    explicit Runner(EngineChoice choice, std::shared_ptr<device::GlBuffers> gl = nullptr);

    /// Returns when the verdict is final.
    std::shared_ptr<const Outcome> run(std::shared_ptr<const scene::Scene> scene, const scene::Setup& setup,
                                       Control& control);
    /// Returns as soon as there is a picture. The verdict on a large run on a GPU is then still `checking`, and
    /// gpu_checks.h has the way to finish it.
    std::shared_ptr<const Outcome> run_for_picture(std::shared_ptr<const scene::Scene> scene, const scene::Setup& setup,
                                                   Control& control);

private:
    std::shared_ptr<const ptx::Program> program_of(const Outcome& outcome, Control& control);
    void run_engine(Outcome& outcome, Control& control);

    EngineChoice choice_;
    std::shared_ptr<device::GlBuffers> gl_;
    std::unique_ptr<device::Gpu> gpu_;
    std::string no_gpu_because_;  ///< once it has been tried

    std::shared_ptr<const scene::Scene> compiled_scene_;
    std::map<std::string, std::shared_ptr<const ptx::Program>> programs_;  ///< of that scene, by content key
};

}  // namespace gridlens::run
