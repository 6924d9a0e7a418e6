#include "app/views/sm/sm_fit.h"

#include <fmt/format.h>

#include "app/views/parts.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

/// With no more than this, registers never limit any of the GPUs.
constexpr u32 assumed_registers = 32;

run::ReleaseCode compile_release(const run::Outcome& outcome, Control& control) {
    try {
        return outcome.source->release_code(outcome, control);
    } catch (const Unsupported& error) {
        const bool has_nvcc = outcome.tools().compiler.is_installed();
        return {.lacking_because = has_nvcc ? error.what() : "There is no nvcc for an optimised compile."};
    }
}

std::string kernel_key(const run::Outcome& outcome) {
    return source::content_key(outcome.listing.source) + outcome.launch().entry;
}

}  // namespace

std::shared_ptr<const run::ReleaseCode> release_code_of(const run::Frame& frame, ViewCache& cache, Control& control) {
    return cache.of_scene<run::ReleaseCode>("release " + kernel_key(*frame.outcome),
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
    const run::Compiler& compiler = frame.outcome->tools().compiler;
    SmFit fit = {gpu_of(frame)};
    const auto usage = [&]() -> std::pair<ptx::Usage, std::string> {
        const auto release = release_code_of(frame, cache, control);
        std::string reason = release->lacking_because;
        try {
            if (reason.empty()) return {compiler.usage(release->ptx, launch.entry, fit.gpu.capability(), control), {}};
        } catch (const Unsupported& error) {
            reason = split(error.what(), '\n').front();
        }
        const ptx::Module& module = frame.outcome->job().program->module;
        const u64 shared = ptx::static_shared_bytes(module, *module.find_function(launch.entry));
        return {{assumed_registers, static_cast<u32>(shared)}, reason};
    };
    std::tie(fit.usage, fit.assumed_because) = *cache.of_scene<std::pair<ptx::Usage, std::string>>(
        fmt::format("usage {} {}", kernel_key(*frame.outcome), fit.gpu.capability()), usage);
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
