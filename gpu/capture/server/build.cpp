// Builds a program with the stand-in runtime. The first try is CUDA 13's own build. Each later try adds only what the
// messages of the one before call for, so nothing is added to a program that does not need it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "gpu/base/text.h"
#include "gpu/capture/format/protocol.h"
#include "gpu/capture/server/refusals.h"
#include "gpu/capture/server/run.h"
#include "gpu/capture/server/standin_headers.h"
#include "gpu/source/tokens.h"

extern "C" const char gridlens_standin_library[];
extern "C" const unsigned long gridlens_standin_library_size;

namespace gridlens::capture {
namespace {

/// Headers under further names.
constexpr auto header_aliases = std::to_array<std::array<const char*, 2>>({{"nvToolsExtCuda.h", "nvToolsExt.h"},
                                                                           {"nvToolsExtCudaRt.h", "nvToolsExt.h"},
                                                                           {"nvtx3/nvToolsExt.h", "nvToolsExt.h"},
                                                                           {"nvtx3/nvToolsExtCuda.h", "nvToolsExt.h"},
                                                                           {"nvtx3/nvToolsExtCudaRt.h", "nvToolsExt.h"},
                                                                           {"cublas_api.h", "cublas_v2.h"}});

/// These keep optimised host code close to its source. A course's program is mostly built without -O, so it may well
/// overflow an int, read a float as an int, or time a loop whose result it does not use.
constexpr std::string_view faithful_options =
    "-fwrapv,-fno-strict-aliasing,-fno-aggressive-loop-optimizations,-fno-finite-loops,-fno-tree-dce,-fno-tree-dse,"
    // A fault happens where the source has it.
    "-fno-delete-null-pointer-checks,-fno-isolate-erroneous-paths-dereference,-fsanitize=return,"
    "-fsanitize-undefined-trap-on-error,-fno-builtin-malloc,-fno-builtin-calloc,-fno-builtin-free,"
    // Each call keeps its own line and its own frame.
    "-fno-optimize-sibling-calls,-fno-crossjumping,-fno-tree-tail-merge,-fno-code-hoisting,-fno-ipa-icf,"
    // The fortified functions would go round the stand-in's wrappers. CUB would want all of NVTX.
    "-U_FORTIFY_SOURCE,-DCCCL_DISABLE_NVTX";

/// Hooks are added in the middle of the optimiser's work. Until then no access may move or be added, and no call of the
/// C library may get a constant size and turn into plain instructions.
constexpr std::string_view options_beside_hooks =
    "-fno-inline,-fno-ipa-cp,-fno-ipa-sra,-fno-tree-loop-im,-fno-tree-pre,-fno-tree-sink,-fno-tree-cselim,"
    "-fno-hoist-adjacent-loads,-fno-builtin-strlen,-fno-builtin-strcpy,-fno-builtin-strncpy,-fno-builtin-strcmp";

/// Only these give memory that both host code and the GPU can use. A program without them needs no hooks.
constexpr std::array shared_memory_functions = {"cudaMallocManaged", "cudaMallocHost", "cudaHostAlloc",
                                                "cudaHostRegister", "__cudaRegisterManagedVar"};

/// A guess from the text, which saves most such programs a second build.
bool seems_to_share_memory(const compile::SourceFile& source) {
    const auto has = [&source](const char* word) { return source.text.find(word) != std::string::npos; };
    return has("__managed__") || std::ranges::any_of(shared_memory_functions, has);
}

bool includes_thrust_or_cub(const compile::SourceFile& source) {
    return source.text.find("thrust/") != std::string::npos || source.text.find("cub/") != std::string::npos;
}

/// What gridlens_cuda_12.h brings back.
struct Removed {
    std::string_view names;  ///< with spaces between
    std::string_view advice;
};
constexpr auto removed_in_cuda_13 = std::to_array<Removed>(
    {{"clockRate memoryClockRate deviceOverlap kernelExecTimeoutEnabled computeMode maxTexture1DLinear "
      "singleToDoublePrecisionPerfRatio cooperativeMultiDeviceLaunch",
      "cudaDeviceProp has no {}: use cudaDeviceGetAttribute"},
     {"cudaThreadSynchronize", "{} is gone: use cudaDeviceSynchronize"},
     {"cudaThreadExit", "{} is gone: use cudaDeviceReset"},
     {"cudaThreadSetLimit cudaThreadGetLimit cudaThreadSetCacheConfig cudaThreadGetCacheConfig",
      "there is no {}: write Device in place of Thread"},
     {"cudaMemLocation cudaMemPrefetchAsync cudaMemAdvise cudaMemPrefetchAsync_v2 cudaMemAdvise_v2",
      "cudaMemPrefetchAsync and cudaMemAdvise take a cudaMemLocation in place of a device's number"},
     {"__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all .sync",
      "shuffles and votes need their _sync forms, with a mask"}});

/// The note for a program whose build has failed on what CUDA 13 removed; empty if that is not the cause.
std::string older_cuda_note(std::string messages, std::span<const compile::SourceFile> sources) {
    std::ranges::replace(messages, '\'', '"');
    const auto is_refused = [&messages](const std::string& name) {
        return messages.find('"' + name + '"') != std::string::npos;
    };
    const auto has_refused = [&](const Removed& each) {
        return std::ranges::any_of(split(each.names, ' '), is_refused);
    };
    if (std::ranges::none_of(removed_in_cuda_13, has_refused)) return {};
    // nvcc may have stopped before it came to the device code.
    const auto is_used = [&](const std::string& name) {
        const auto has_it = [&name](const compile::SourceFile& file) { return source::has_name(file.text, name); };
        return is_refused(name) || (name.starts_with("__") && std::ranges::any_of(sources, has_it));
    };
    std::vector<std::string> differences;
    for (const Removed& removed : removed_in_cuda_13) {
        std::vector<std::string> names = split(removed.names, ' ');
        std::erase_if(names, std::not_fn(is_used));
        if (!names.empty()) differences.push_back(fmt::format(fmt::runtime(removed.advice), fmt::join(names, " or ")));
    }
    return fmt::format(
        "This program is written for CUDA 12 or earlier, and Gridlens built it so. CUDA 13 refuses it. There, {}.",
        fmt::join(differences, "; "));
}

compile::Runtime standin_runtime(const compile::BuildFlags& flags) {
    compile::Runtime runtime = {.library = {gridlens_standin_library, gridlens_standin_library_size},
                                .host_options = std::string(faithful_options),
                                .link_options = std::string(hook_link_options)};
    for (const auto& [name, text] : standin_headers()) runtime.headers.emplace(name, text);
    for (const auto& [alias, name] : header_aliases) runtime.headers[alias] = fmt::format("#include <{}>", name);
    if (flags.per_thread_streams) runtime.link_options += ",--defsym=gridlens_per_thread_streams=1";
    return runtime;
}

/// One program's tries.
class Builder {
public:
    explicit Builder(const compile::Project& project) : project_(project), runtime_(standin_runtime(project.flags)) {
        if (std::ranges::any_of(project.sources, seems_to_share_memory)) add_hooks();
        // From 9.0 on, their kernels use bulk copies, which the simulator lacks.
        if (project.flags.capability >= 90 && std::ranges::any_of(project.sources, includes_thrust_or_cub))
            project_.flags.capability = 89;
        if (project.flags.capability.value_or(compile::oldest_capability) < compile::oldest_capability)
            notes_.emplace_back("CUDA 13 has no GPU older than sm_75, so Gridlens built this program for that one.");
    }

    std::unique_ptr<compile::Executable> build(Control& control) {
        for (;;) {
            try {
                auto executable = std::make_unique<compile::Executable>(project_, runtime_, control);
                executable->notes = notes_;
                if (has_hooks_ || !executable->calls_any(shared_memory_functions)) return executable;
                add_hooks();
            } catch (const source::CompileError& error) {
                if (prepare_next_try(error.what())) continue;
                if (emptied_.empty()) throw;
                throw source::CompileError(fmt::format("{}\nGridlens did not find {}, and went on without.",
                                                       error.what(), fmt::join(emptied_, " or ")));
            }
        }
    }

private:
    void add_hooks() {
        has_hooks_ = true;
        runtime_.host_options += fmt::format(",{},{}", hook_options, options_beside_hooks);
    }

    /// Says whether another try may succeed. Throws if the program needs what Gridlens lacks.
    bool prepare_next_try(const std::string& messages) {
        constexpr std::size_t most_emptied = 32;
        // A library is refused where it is used, so a header that many programs share may include it.
        const std::optional<std::string> header = absent_library_header(messages);
        if (header && emptied_.size() < most_emptied && runtime_.headers.emplace(*header, "").second) {
            emptied_.push_back(*header);
            return true;
        }
        refuse_what_is_lacking(project_.sources.at(0).name, messages, emptied_);
        if (std::string note = older_cuda_note(messages, project_.sources);
            !note.empty() && runtime_.first_header.empty()) {
            runtime_.first_header = "gridlens_cuda_12.h";
            notes_.push_back(std::move(note));
            return true;
        }
        if (project_.flags.standard.value_or(17) < 17 && messages.find("at least C++") != std::string::npos) {
            project_.flags.standard = 17;
            notes_.emplace_back("CUDA 13's headers need C++17, so Gridlens built this program as that.");
            return true;
        }
        return false;
    }

    compile::Project project_;
    compile::Runtime runtime_;
    bool has_hooks_ = false;
    std::vector<std::string> emptied_, notes_;
};

}  // namespace

std::unique_ptr<compile::Executable> build_program(const compile::Project& project, Control& control) {
    return Builder(project).build(control);
}

}  // namespace gridlens::capture
