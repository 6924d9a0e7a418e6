#include "gpu/compile/optimised.h"

#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/compile/cached.h"
#include "gpu/compile/nvcc.h"
#include "gpu/compile/workshop.h"

namespace gridlens::compile {

std::string to_optimised_ptx(const Source& source, const std::filesystem::path& cache, Control& control) {
    // A whole program may be built with the last two, and its source may need them.
    return ptx_with({"-lineinfo", "--extended-lambda", "--expt-relaxed-constexpr"}, source, cache, control);
}

std::string usage_report(std::string_view ptx, int capability, const std::filesystem::path& cache, Control& control) {
    const Nvcc nvcc = required_nvcc("the optimised code");
    const std::filesystem::path entry = cache_entry(cache, source::usage_key(ptx, capability), nvcc);
    if (auto cached = read_entry(entry)) return std::move(*cached);

    const std::string input = "gridlens_optimised.ptx";
    const Workshop workshop(Source{});
    workshop.add(input, ptx);
    Command command = nvcc_command(nvcc, {"-cubin", fmt::format("-arch=sm_{}", capability), "-Xptxas=-v", input});
    command.folder = workshop.folder();
    const Outcome outcome = run_process(command, control);
    if (outcome.status != 0) {
        throw Unsupported(fmt::format("ptxas cannot compile the optimised code for compute capability {}.{}: {}",
                                      capability / 10, capability % 10, trimmed(outcome.output)));
    }
    keep_entry(entry, {}, outcome.output);
    return outcome.output;
}

}  // namespace gridlens::compile
