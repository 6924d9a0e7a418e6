#include "gpu/compile/compiler.h"

#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/compile/cached.h"
#include "gpu/compile/memory_limits.h"
#include "gpu/compile/nvcc.h"
#include "gpu/compile/optimised.h"
#include "gpu/compile/workshop.h"
#include "gpu/platform/files.h"
#include "gpu/ptx/usage.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

/// Raise it when the same source and options come to give different PTX.
constexpr int cache_format = 3;
constexpr u64 most_cache_bytes = u64{256} << 20;

constexpr const char* output_name = "gridlens_output.ptx";

/// With its length in front, so that no two lists of fields run together into the same text.
std::string field(std::string_view text) { return fmt::format("{}:{}", text.size(), text); }

}  // namespace

fs::path cache_entry(const fs::path& cache, std::string key, const Nvcc& nvcc) {
    for (const fs::path& tool : {nvcc.path, nvcc.host_compiler})
        key += field(tool.native()) + fingerprint({tool, false});
    return cache / (digest(fmt::format("{} {}", cache_format, key)) + ".ptx-cache");
}

void keep_entry(const fs::path& entry, const std::vector<Dependency>& files, std::string_view content) {
    if (write_entry(entry, files, content)) trim_around(entry, most_cache_bytes);
}

std::string ptx_with(std::vector<std::string> options, const Source& source, const fs::path& cache, Control& control) {
    // compute_75 is the oldest that CUDA 13 knows, so its PTX runs on every GPU that CUDA 13 does. The seed keeps the
    // names of file-local symbols the same from run to run.
    options.insert(options.end(), {"-ptx", "-arch=compute_75", "-frandom-seed=1", "-o", output_name});
    std::string key = content_key(source);
    for (const std::string& option : options) key += field(option);
    for (const fs::path& folder : source.include_folders) key += field((fs::current_path() / folder).native());
    const Nvcc nvcc = required_nvcc(source.name);
    const fs::path entry = cache_entry(cache, key, nvcc);
    if (auto cached = read_entry(entry)) return std::move(*cached);

    const Workshop workshop(source);
    for (std::string& option : workshop.options()) options.push_back(std::move(option));
    Command command = nvcc_command(nvcc, options);
    command.folder = workshop.folder();
    const Outcome outcome = run_process(command, control);
    if (outcome.status != 0 || !fs::exists(workshop.folder() / output_name)) {
        const std::string messages = workshop.in_users_names(trimmed(outcome.output));
        if (!messages.empty()) workshop.refuse(messages, {{source.name, source.text}});
        throw Unsupported(fmt::format("{} ended with status {}, and gave neither PTX nor a message.",
                                      nvcc.path.string(), outcome.status));
    }
    std::string ptx = workshop.without_folder(read_file(workshop.folder() / output_name));
    const std::vector<Dependency> headers = workshop.headers();
    if (!workshop.changed_meanwhile(headers)) keep_entry(entry, headers, ptx);
    return ptx;
}

std::string to_ptx(const Source& source, const fs::path& cache, Control& control) {
    // Only -G keeps every access, guard and loop of the source.
    std::string ptx = ptx_with({"-G"}, source, cache, control);
    if (!may_exceed_memory_limits(ptx)) return ptx;
    // The optimised code decides, because it drops a shared array that nothing reads.
    try {
        usage_report(to_optimised_ptx(source, cache, control), ptx::modelled_capability, cache, control);
    } catch (const Unsupported& refusal) {
        throw_if_past_memory_limits(refusal.what(), source.name);
    }
    return ptx;
}

}  // namespace gridlens::compile
