// Builds a program, and tells what Gridlens lacks apart from what is wrong with the program.
#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/capture/format/protocol.h"
#include "gpu/capture/server/run.h"

extern "C" const char gridlens_standin_library[];
extern "C" const unsigned long gridlens_standin_library_size;

namespace gridlens::capture {
namespace {

struct Feature {
    std::string_view mark, name;
};

/// By how an included header's name starts.
constexpr auto libraries = std::to_array<Feature>({{"cublas", "cuBLAS"},
                                                   {"cufft", "cuFFT"},
                                                   {"curand", "cuRAND"},
                                                   {"cusparse", "cuSPARSE"},
                                                   {"cusolver", "cuSOLVER"},
                                                   {"cudnn", "cuDNN"},
                                                   {"cutensor", "cuTENSOR"},
                                                   {"cutlass/", "CUTLASS"},
                                                   {"nccl", "NCCL"},
                                                   {"npp", "NPP"},
                                                   {"nvrtc", "NVRTC"},
                                                   {"nvjpeg", "nvJPEG"},
                                                   {"nvToolsExt", "NVTX"},
                                                   {"nvtx3/", "NVTX"},
                                                   {"nvml", "NVML"}});

/// By part of the name of a function that the stand-in runtime lacks.
constexpr auto runtime_parts = std::to_array<Feature>({{"Texture", "textures"},
                                                       {"Surface", "surfaces"},
                                                       {"Array", "CUDA arrays, for textures and surfaces"},
                                                       {"ChannelDesc", "textures or surfaces"},
                                                       {"Graphics", "graphics interop"},
                                                       {"Graph", "CUDA graphs"},
                                                       {"Capture", "CUDA graphs"},
                                                       {"Cooperative", "grid-wide synchronisation"},
                                                       {"Peer", "several GPUs"},
                                                       {"Ipc", "memory shared between processes"},
                                                       {"Pool", "memory pools"}});

[[noreturn]] void refuse(std::string_view file, std::string_view what) {
    throw Unsupported(fmt::format("{} uses {}, which Gridlens does not support.", file, what));
}

void refuse_library(std::string_view file, std::string_view header) {
    for (const Feature& library : libraries) {
        if (header.starts_with(library.mark))
            refuse(file, fmt::format("the CUDA library {} ({})", library.name, header));
    }
}

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
    const std::size_t start = text.find(before);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + before.size());
    const std::size_t end = text.find(after);
    return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

/// Throws if the messages show that the fault is not the program's.
void judge_messages(std::string_view file, std::string_view messages) {
    std::string_view unknown;
    const std::vector<std::string> lines = split(messages, '\n');
    for (const std::string& line : lines) {
        refuse_library(file, between(line, "fatal error: ", ": No such file"));
        if (line.find("kernel launch from __device__ or __global__") != std::string::npos)
            refuse(file, "dynamic parallelism (a launch from a kernel)");
        if (line.find("\"texture\"") != std::string::npos || line.find("error: texture is not") != std::string::npos)
            refuse(file, "textures (and CUDA 13 has no texture references either)");
        const std::string_view missing = between(line, "undefined reference to `", "'");
        if (missing == "main")
            throw BadInput(fmt::format("{0} has no main(). For a kernel alone, try: gridlens inspect {0}", file));
        // A function of the user's own would be shown with its parameters.
        if (!missing.starts_with("cu") || missing.find('(') != std::string_view::npos || missing.size() < 5) continue;
        if (std::isupper(static_cast<unsigned char>(missing[2])) != 0)
            refuse(file, fmt::format("the driver API ({})", missing));
        if (!missing.starts_with("cuda")) continue;
        for (const Feature& part : runtime_parts) {
            if (missing.find(part.mark) != std::string_view::npos)
                refuse(file, fmt::format("{} ({})", part.name, missing));
        }
        unknown = missing;
    }
    if (!unknown.empty()) refuse(file, fmt::format("the runtime function {}", unknown));
}

}  // namespace

std::unique_ptr<compile::Executable> build_program(const compile::Project& project, Control& control) {
    const compile::Runtime runtime = {
        {gridlens_standin_library, gridlens_standin_library_size}, hook_options, hook_link_options};
    try {
        return std::make_unique<compile::Executable>(project, runtime, control);
    } catch (const source::CompileError& error) {
        judge_messages(project.sources.at(0).name, error.what());
        throw;
    }
}

}  // namespace gridlens::capture
