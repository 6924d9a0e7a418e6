#include "app/document/runner.h"

#include <fmt/format.h>

#include "app/document/further_checks.h"
#include "app/document/lessons.h"
#include "gpu/core/files.h"
#include "gpu/sim/simulator.h"

namespace gridlens::document {
namespace {

namespace fs = std::filesystem;

/// Headers that a scene carries become files, in a folder named after their content.
fs::path unpack_headers(const std::map<std::string, std::string>& headers) {
    const fs::path folder = cache_folder() / "headers" / compile::content_key({.defines = headers});
    for (const auto& [name, text] : headers) {
        std::error_code reported_by_the_write;
        fs::create_directories((folder / name).parent_path(), reported_by_the_write);
        write_file(folder / name, text);
    }
    return folder;
}

}  // namespace

std::string engine_text(const Record& record) {
    if (record.engine == Engine::Simulator) return "the CPU simulator";
    return fmt::format("{} ({})", record.device,
                       record.engine == Engine::GpuInterop ? "CUDA-OpenGL interop" : "host copy");
}

Runner::Runner(EngineChoice choice, std::shared_ptr<device::GlBuffers> gl) : choice_(choice), gl_(std::move(gl)) {}

std::shared_ptr<const Outcome> Runner::run(std::shared_ptr<const scene::Scene> scene, const scene::Setup& setup,
                                           Control& control) {
    auto outcome = std::make_shared<Outcome>(Outcome{.scene = std::move(scene), .setup = setup});
    outcome->listing = scene::listing_of(*outcome->scene, setup.values);
    outcome->plan = scene::plan_of(*outcome->scene, setup, program_of(*outcome, control));
    run_engine(*outcome, control);
    outcome->findings = analysis::findings_of(outcome->job(), outcome->record);
    outcome->notes = analysis::notes_of(outcome->job(), outcome->record);
    return outcome;
}

std::shared_ptr<const ptx::Program> Runner::program_of(const Outcome& outcome, Control& control) {
    if (compiled_scene_ != outcome.scene) programs_.clear();
    compiled_scene_ = outcome.scene;
    compile::Source source = outcome.listing.source;
    const std::string key = compile::content_key(source);
    auto& program = programs_[key];
    if (program) return program;
    if (const auto ptx = precompiled_ptx(key)) return program = compile::load_program(*ptx, source.text);
    if (const auto& headers = outcome.scene->headers; !headers.empty()) {
        source.include_folders.insert(source.include_folders.begin(), unpack_headers(headers));
    }
    return program = compile::load_program(compile::to_ptx(source, cache_folder() / "ptx", control), source.text);
}

void Runner::run_engine(Outcome& outcome, Control& control) {
    outcome.slower_because = choice_ == EngineChoice::Cpu ? "The simulator was asked for." : no_gpu_because_;
    if (outcome.slower_because.empty() && choice_ == EngineChoice::Auto && repeats_itself(outcome.job()))
        outcome.slower_because = "Every thread runs the same loops, which the simulator can cut short.";
    if (outcome.slower_because.empty()) {
        try {
            if (!gpu_) gpu_ = device::Gpu::open(gl_);
            outcome.record = gpu_->run(outcome.job(), control);
            outcome.slower_because = gpu_->interop_refusal();
            add_further_checks(outcome.job(), outcome.record, control);
            return;
        } catch (const Unsupported& error) {
            if (choice_ == EngineChoice::Gpu) throw;
            outcome.slower_because = error.what();
            if (!gpu_) no_gpu_because_ = error.what();
        }
    }
    outcome.record = sim::run(outcome.job(), control);
}

}  // namespace gridlens::document
