#include "app/native/tools.h"

#include "app/run/gpus.h"
#include "app/scene_file/scene_file.h"
#include "gpu/compile/compiler.h"
#include "gpu/device/attached.h"
#include "gpu/platform/files.h"
#include "gpu/timing/loop.h"
#include "gpu/timing/stopwatch.h"

namespace gridlens::native {
namespace {

class NvccCompiler final : public run::Compiler {
    bool is_installed() const override { return compile::find_nvcc().has_value(); }

    scene::Headers local_headers(const scene::Scene& scene) const override { return scene_file::local_headers(scene); }

    std::string compile(const source::CompileInput& input, Build build, Control& control) const override {
        return build == Build::Debug ? compile::to_ptx(input, cache(), control)
                                     : compile::to_optimised_ptx(input, cache(), control);
    }

    std::string usage_report(std::string_view ptx, int capability, Control& control) const override {
        return compile::usage_report(ptx, capability, cache(), control);
    }

    static std::filesystem::path cache() { return cache_folder() / "ptx"; }
};

class ProcessStopwatch final : public run::Stopwatch {
    std::string cpu_loop(const source::CompileInput& input, const Job& job, Control& control) const override {
        return timing::compile_loop(compile::as_compiled(input, control), job, control);
    }

    void require_usable_gpu() const override { device::require_usable_gpu(); }

    measure::Timings time(measure::Processor processor, std::string_view code, std::span<const Job> jobs,
                          std::span<const measure::Traffic> traffic, measure::TimingLimits limits,
                          Control& control) const override {
        return timing::time_jobs(processor, code, jobs, traffic, limits, control);
    }
};

/// What the driver leaves out is taken from the latest preset that is no newer than the GPU.
model::GpuModel completed(model::GpuModel gpu) {
    const model::GpuModel* like = &run::gpu_presets().front();
    for (const model::GpuModel& preset : run::gpu_presets()) {
        if (preset.capability() <= gpu.capability()) like = &preset;
    }
    gpu.id = run::attached_id;
    gpu.lanes = like->lanes;
    gpu.link_bytes_per_second = like->link_bytes_per_second;
    return gpu;
}

const run::AttachedGpu& attached_gpu() {
    static const auto found = []() -> run::AttachedGpu {
        try {
            return {completed(device::attached_gpu())};
        } catch (const Unsupported& error) {
            return {.missing_because = error.what()};
        }
    }();
    return found;
}

}  // namespace

const run::Tools& tools() {
    static const NvccCompiler compiler;
    static const ProcessStopwatch stopwatch;
    static const run::Tools all = {compiler, stopwatch, attached_gpu};
    return all;
}

}  // namespace gridlens::native
