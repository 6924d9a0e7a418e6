// gridlens doctor
#include <fmt/format.h>

#include "app/cli/subcommands.h"
#include "gpu/base/text.h"
#include "gpu/compile/compiler.h"
#include "gpu/platform/files.h"

namespace gridlens::cli {
namespace {

std::string compiler_fact() {
    try {
        const auto nvcc = compile::find_nvcc();
        if (!nvcc) return "not found, so only the lessons run. Put nvcc on PATH, or set GRIDLENS_NVCC to it.";
        return fmt::format("{} at {} (from {})", compile::nvcc_version(*nvcc), nvcc->path.string(), nvcc->origin);
    } catch (const Error& error) {
        return error.what();
    }
}

int doctor(Invocation& call) {
    std::string gpu;
    bool has_gpu = false;
    try {
        const device::GpuInfo info = device::Gpu::open()->info();
        gpu = fmt::format("{}, compute capability {}.{}, {} SMs, {}, driver for CUDA {}.{}", info.name, info.major,
                          info.minor, info.sm_count, byte_size(info.memory_bytes), info.driver_version / 1000,
                          info.driver_version % 1000 / 10);
        has_gpu = true;
    } catch (const Error& error) {
        gpu = fmt::format("none. {}", error.what());
    }
    const native::Graphics graphics = call.desktop.probe();
    const bool has_window = graphics.problem.empty();
    const bool interop = has_gpu && has_window && graphics.interop_refusal.empty();
    const std::vector<std::pair<std::string, std::string>> facts = {
        {"version", GRIDLENS_VERSION},
        {"nvcc", compiler_fact()},
        {"gpu", gpu},
        {"window", has_window ? graphics.description : "none: " + graphics.problem},
        {"interop", interop      ? "works: kernels write their record straight into GL buffers"
                    : !has_gpu   ? "not in use: it needs a GPU that Gridlens can use"
                    : has_window ? "not in use, so records are copied through the host. " + graphics.interop_refusal
                                 : "not in use: it needs a window"},
        {"engine", has_gpu ? "gpu" : "cpu"},
        {"cache", cache_folder().string()}};
    std::string text;
    Json report;
    for (const auto& [key, fact] : facts) {
        report[key] = fact;
        text += fmt::format("{:<9}{}{}\n", key, fact,
                            key == "engine" && !has_gpu ? " (the simulator runs the same PTX)" : "");
    }
    call.give(text, report);
    return 0;
}

}  // namespace

Action add_doctor(Parser& /*parser*/) { return doctor; }

}  // namespace gridlens::cli
