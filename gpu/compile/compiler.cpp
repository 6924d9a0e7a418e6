#include "gpu/compile/compiler.h"

#include <fmt/format.h>

#include <utility>

#include "gpu/base/text.h"
#include "gpu/compile/build_folder.h"
#include "gpu/compile/capability.h"
#include "gpu/compile/failure.h"
#include "gpu/compile/trimmer.h"
#include "gpu/platform/files.h"
#include "gpu/ptx/program.h"
#include "gpu/ptx/usage.h"
#include "gpu/source/tokens.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

/// Raise it when the same source and options come to give different PTX.
constexpr int cache_format = 4;

constexpr const char* output_name = "gridlens_output.ptx";

/// With its length in front, so that no two lists of fields run together into the same text.
std::string field(std::string_view text) { return fmt::format("{}:{}", text.size(), text); }

/// The entry for what `nvcc` makes of whatever `key` names.
fs::path cache_entry(const fs::path& cache, std::string key, const Nvcc& nvcc) {
    for (const fs::path& tool : {nvcc.path, nvcc.host_compiler})
        key += field(tool.native()) + fingerprint({tool, false});
    return cache / (digest(fmt::format("{} {}", cache_format, key)) + ".ptx-cache");
}

struct Output {
    std::string ptx;
    std::optional<std::vector<Dependency>> files;  ///< see BuildFolder::dependencies()
};

/// `capability`, or more if ptxas says that the PTX needs more. nvcc copies inline assembly unchecked.
int capability_for_assembly(const BuildFolder& build, const Nvcc& nvcc, int capability, Control& control) {
    const std::string messages =
        build.run(nvcc, {"-cubin", fmt::format("-arch=sm_{}", ptx::modelled_capability), output_name}, control).output;
    return std::max(capability, capability_asked_by(messages));
}

/// Runs nvcc on the source, for the oldest GPU that will do. Throws CompileError.
Output run_nvcc(const std::vector<std::string>& options, Trimmer& source, const Nvcc& nvcc, Control& control) {
    for (int capability = least_capability(source.input().text);;) {
        const source::CompileInput& input = source.input();
        const BuildFolder build(input);
        std::vector<std::string> all = options;
        // The seed keeps the names of file-local symbols the same from run to run.
        all.insert(all.end(),
                   {"-ptx", fmt::format("-arch=compute_{}", capability), "-frandom-seed=1", "-o", output_name});
        std::ranges::move(build.include_options(0), std::back_inserter(all));
        all.emplace_back(ptx::source_file_name);
        const ProcessResult result = build.compile(nvcc, all, control);
        if (result.status == 0 && fs::exists(build.path() / output_name)) {
            const int needed = source::mentions(source::all_tokens(input.text), {"asm", "__asm", "__asm__"})
                                   ? capability_for_assembly(build, nvcc, capability, control)
                                   : capability;
            if (std::exchange(capability, needed) != needed) continue;
            return {build.without_folder(read_file(build.path() / output_name)), build.dependencies()};
        }
        const std::string messages = build.in_users_names(trimmed(result.output));
        if (messages.empty()) {
            throw Unsupported(fmt::format("{} ended with status {}, and gave neither PTX nor a message.",
                                          nvcc.path.string(), result.status));
        }
        if (source.trim(messages)) continue;
        const std::optional<int> newer = capability_after(messages, capability);
        if (!newer) build.refuse(source.explained(messages), {{input.name, input.text}});
        capability = *newer;
    }
}

enum class Build : u8 { Debug, Optimised };

std::vector<std::string> options_for(Build build) {
    // Only -G keeps every access, guard and loop of the source.
    if (build == Build::Debug) return {"-G"};
    // A whole program may be built with the last two, and its source may need them.
    return {"-lineinfo", "--extended-lambda", "--expt-relaxed-constexpr"};
}

std::string ptx_for(Build build, const source::CompileInput& input, const fs::path& cache, Control& control) {
    const std::vector<std::string> options = options_for(build);
    std::string key = source::content_key(input) + (input.kernels_only ? "k" : "");
    for (const std::string& option : options) key += field(option);
    for (const fs::path& folder : input.include_folders) key += field((fs::current_path() / folder).native());
    for (const auto& [name, text] : input.headers) key += field(name) + field(text);
    const Nvcc nvcc = required_nvcc(input.name);
    const fs::path entry = cache_entry(cache, key, nvcc);
    if (auto cached = read_entry(entry)) return std::move(*cached);

    Trimmer source(input);
    Output output = run_nvcc(options, source, nvcc, control);
    // ptxas reads the optimised code, and refuses a header's name that is not ASCII even in a comment.
    if (build == Build::Debug) output.ptx.insert(0, ptx_comments(source.omissions()));
    if (output.files) {
        for (const fs::path& place : source.missing_places()) output.files->push_back({place});
        write_entry(entry, *output.files, output.ptx);
    }
    return std::move(output.ptx);
}

}  // namespace

std::string to_ptx(const source::CompileInput& input, const fs::path& cache, Control& control) {
    std::string ptx = ptx_for(Build::Debug, input, cache, control);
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
    return ptx_for(Build::Optimised, input, cache, control);
}

source::CompileInput as_compiled(const source::CompileInput& input, Control& control) {
    Trimmer source(input);
    if (input.kernels_only) run_nvcc(options_for(Build::Debug), source, required_nvcc(input.name), control);
    return source.input();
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
