#include "app/views/sm/sm_fit.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/run/program.h"
#include "app/views/parts.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::views {
namespace {

/// With no more than this, registers never limit any of the GPUs.
constexpr u32 assumed_registers = 32;

/// A kernel's operations and constants, which do not depend on what its file was called.
std::string kernel_outline(const ptx::Module& module, const std::string& entry) {
    const ptx::Function* kernel = module.find_function(entry);
    if (kernel == nullptr) return {};
    std::string outline = std::to_string(ptx::static_shared_bytes(module, *kernel));
    for (const ptx::Function* function : ptx::reachable_functions(module, *kernel)) {
        for (const ptx::Statement& statement : function->body) {
            const auto* instruction = std::get_if<ptx::Instruction>(&statement);
            if (instruction == nullptr) continue;
            outline += instruction->spelling();
            for (const ptx::Operand& operand : instruction->operands) outline += fmt::format(" {}", operand.value);
        }
    }
    return outline;
}

/// A capture keeps its files but not its defines, so its source counts only if it gives the captured kernel again.
ReleaseCode release_of_captured(const run::Outcome& outcome, Control& control) {
    scene::Scene carrier;
    for (const capture::TextFile& file : outcome.scene->capture->files) {
        const std::filesystem::path name = std::filesystem::path(file.name).filename();
        if (name.has_extension()) carrier.headers[name.string()] = file.text;
    }
    source::CompileInput source = outcome.listing.source;
    if (!outcome.scene->folder.empty()) source.include_folders.push_back(outcome.scene->folder);
    const std::string& entry = outcome.launch().entry;
    if (kernel_outline(run::compile_scene(carrier, source, control)->module, entry) !=
        kernel_outline(outcome.job().program->module, entry)) {
        return {{}, "The captured source, compiled by itself, does not give this kernel."};
    }
    return {run::optimised_ptx(carrier, source, control)};
}

ReleaseCode compile_release(const run::Outcome& outcome, Control& control) {
    try {
        if (outcome.scene->capture) return release_of_captured(outcome, control);
        return {run::optimised_ptx(*outcome.scene, outcome.listing.source, control)};
    } catch (const source::CompileError&) {
        return {{},
                outcome.scene->capture ? "The captured source does not compile by itself."
                                       : "The source does not compile without -G."};
    } catch (const Unsupported& error) {
        return {{}, compile::find_nvcc() ? error.what() : "There is no nvcc for an optimised compile."};
    }
}

std::string kernel_key(const run::Outcome& outcome) {
    return source::content_key(outcome.listing.source) + (outcome.scene->capture ? outcome.launch().entry : "");
}

}  // namespace

std::shared_ptr<const ReleaseCode> release_code_of(const run::Frame& frame, ViewCache& cache, Control& control) {
    return cache.of_scene<ReleaseCode>("release " + kernel_key(*frame.outcome),
                                       [&] { return compile_release(*frame.outcome, control); });
}

std::string SmFit::registers_text() const {
    const char* kind = needs.registers != own.registers ? "a what-if of "
                       : assumed_because.empty()        ? ""
                                                        : "an assumed ";
    return fmt::format("{}{} a thread", kind, counted(needs.registers, "register"));
}

SmFit sm_fit_of(const run::Frame& frame, ViewCache& cache, Control& control) {
    const Launch& launch = frame.outcome->launch();
    SmFit fit = {gpu_of(frame)};
    const auto usage = [&]() -> std::pair<ptx::Usage, std::string> {
        const auto release = release_code_of(frame, cache, control);
        std::string reason = release->lacking_because;
        try {
            if (reason.empty()) return {run::usage_of(release->ptx, launch.entry, fit.gpu.capability(), control), {}};
        } catch (const Unsupported& error) {
            reason = split(error.what(), '\n').front();
        }
        const ptx::Module& module = frame.outcome->job().program->module;
        const u64 shared = ptx::static_shared_bytes(module, *module.find_function(launch.entry));
        return {{assumed_registers, static_cast<u32>(shared)}, reason};
    };
    std::tie(fit.usage, fit.assumed_because) = *cache.of_scene<std::pair<ptx::Usage, std::string>>(
        fmt::format("usage {} {} {}", kernel_key(*frame.outcome), launch.entry, fit.gpu.capability()), usage);
    fit.own = {static_cast<u32>(launch.shape.block.count()), fit.usage.registers,
               fit.usage.shared_bytes + static_cast<u32>(launch.shape.shared_bytes)};
    const scene::Hardware& hardware = frame.view.hardware;
    fit.needs = {fit.own.threads, hardware.registers.value_or(fit.own.registers),
                 hardware.shared_bytes.value_or(fit.own.shared_bytes)};
    fit.occupancy = occupancy_of(fit.gpu, fit.needs);
    return fit;
}

std::string limits_text(const model::Occupancy& occupancy) {
    std::string text;
    for (const std::string& limit : occupancy.limits) {
        if (!text.empty()) text += &limit == &occupancy.limits.back() ? " and " : ", ";
        text += limit == "shared"   ? "shared memory"
                : limit == "blocks" ? "block slots"
                : limit == "warps"  ? "warp slots"
                                    : limit;
    }
    return text;
}

std::shared_ptr<const Diagram> if_refused(const run::Frame& frame) {
    const auto& refusal = frame.outcome->summary().refusal;
    return refusal ? remark("A GPU refuses this launch, so no block reaches an SM. " + refusal->reason) : nullptr;
}

std::shared_ptr<const Diagram> no_block_fits(const run::Frame& frame, const SmFit& fit) {
    return remark(fmt::format("An SM of the {} has no room for one block of {}, with {} and {} of shared memory. It "
                              "runs out of {}, so that GPU would refuse the launch. See the occupancy view.",
                              fit.gpu.name, counted(fit.needs.threads, "thread"), fit.registers_text(),
                              byte_size(fit.needs.shared_bytes), limits_text(fit.occupancy)),
                  {gpu_control(frame)});
}

}  // namespace gridlens::views
