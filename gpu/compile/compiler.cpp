#include "gpu/compile/compiler.h"

#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/compile/build_folder.h"
#include "gpu/compile/failure.h"
#include "gpu/platform/files.h"
#include "gpu/ptx/program.h"
#include "gpu/ptx/usage.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

/// Raise it when the same source and options come to give different PTX.
constexpr int cache_format = 3;

constexpr const char* output_name = "gridlens_output.ptx";

/// With its length in front, so that no two lists of fields run together into the same text.
std::string field(std::string_view text) { return fmt::format("{}:{}", text.size(), text); }

/// The entry for what `nvcc` makes of whatever `key` names.
fs::path cache_entry(const fs::path& cache, std::string key, const Nvcc& nvcc) {
    for (const fs::path& tool : {nvcc.path, nvcc.host_compiler})
        key += field(tool.native()) + fingerprint({tool, false});
    return cache / (digest(fmt::format("{} {}", cache_format, key)) + ".ptx-cache");
}

std::string ptx_with(std::vector<std::string> options, const source::CompileInput& input, const fs::path& cache,
                     Control& control) {
    // compute_75 is the oldest that CUDA 13 knows, so its PTX runs on every GPU that CUDA 13 does. The seed keeps the
    // names of file-local symbols the same from run to run.
    options.insert(options.end(), {"-ptx", "-arch=compute_75", "-frandom-seed=1", "-o", output_name});
    std::string key = source::content_key(input);
    for (const std::string& option : options) key += field(option);
    for (const fs::path& folder : input.include_folders) key += field((fs::current_path() / folder).native());
    for (const auto& [name, text] : input.headers) key += field(name) + field(text);
    const Nvcc nvcc = required_nvcc(input.name);
    const fs::path entry = cache_entry(cache, key, nvcc);
    if (auto cached = read_entry(entry)) return std::move(*cached);

    const BuildFolder build(input);
    std::ranges::move(build.include_options(0), std::back_inserter(options));
    options.emplace_back(ptx::source_file_name);
    const ProcessResult result = build.compile(nvcc, options, control);
    if (result.status != 0 || !fs::exists(build.path() / output_name)) {
        const std::string messages = build.in_users_names(trimmed(result.output));
        if (!messages.empty()) build.refuse(messages, {{input.name, input.text}});
        throw Unsupported(fmt::format("{} ended with status {}, and gave neither PTX nor a message.",
                                      nvcc.path.string(), result.status));
    }
    std::string ptx = build.without_folder(read_file(build.path() / output_name));
    if (const auto files = build.dependencies()) write_entry(entry, *files, ptx);
    return ptx;
}

}  // namespace

std::string to_ptx(const source::CompileInput& input, const fs::path& cache, Control& control) {
    // Only -G keeps every access, guard and loop of the source.
    std::string ptx = ptx_with({"-G"}, input, cache, control);
    if (!may_exceed_memory_limits(ptx)) return ptx;
    // The optimised code decides, because it drops a shared array that nothing reads.
    try {
        usage_report(to_optimised_ptx(input, cache, control), ptx::modelled_capability, cache, control);
    } catch (const Unsupported& refusal) {
        throw_if_past_memory_limits(refusal.what(), input.name);
    }
    return ptx;
}

std::string to_optimised_ptx(const source::CompileInput& input, const fs::path& cache, Control& control) {
    // A whole program may be built with the last two, and its source may need them.
    return ptx_with({"-lineinfo", "--extended-lambda", "--expt-relaxed-constexpr"}, input, cache, control);
}

std::string usage_report(std::string_view ptx, int capability, const fs::path& cache, Control& control) {
    const Nvcc nvcc = required_nvcc("the optimised code");
    const fs::path entry = cache_entry(cache, source::usage_key(ptx, capability), nvcc);
    if (auto cached = read_entry(entry)) return std::move(*cached);

    const std::string file = "gridlens_optimised.ptx";
    const BuildFolder build({});
    build.add(file, ptx);
    const ProcessResult result =
        build.run(nvcc, {"-cubin", fmt::format("-arch=sm_{}", capability), "-Xptxas=-v", file}, control);
    if (result.status != 0) {
        throw Unsupported(fmt::format("ptxas cannot compile the optimised code for compute capability {}.{}: {}",
                                      capability / 10, capability % 10, trimmed(result.output)));
    }
    write_entry(entry, {}, result.output);
    return result.output;
}

}  // namespace gridlens::compile
