#include "gpu/compile/optimised.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "gpu/base/text.h"
#include "gpu/compile/cached.h"
#include "gpu/compile/nvcc.h"
#include "gpu/compile/workshop.h"
#include "gpu/launch/occupancy.h"

namespace gridlens::compile {
namespace {

/// The number that stands before the first `unit`, as in "40 registers"; 0 if there is none.
u32 number_before(std::string_view text, std::string_view unit) {
    const std::size_t end = text.find(unit);
    if (end == std::string_view::npos) return 0;
    const std::string_view before = text.substr(0, end);
    const std::string_view digits = before.substr(before.find_last_not_of("0123456789") + 1);
    u32 number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
}

bool has_loop(const ptx::Function& function) {
    std::set<std::string_view> labels;
    for (const ptx::Statement& statement : function.body) {
        if (const auto* label = std::get_if<ptx::Label>(&statement)) labels.insert(label->name);
        const auto* step = std::get_if<ptx::Instruction>(&statement);
        if (step != nullptr && step->opcode == "bra" && labels.contains(step->operands.at(0).name)) return true;
    }
    return false;
}

}  // namespace

bool may_lack_registers(const ptx::Module& module, std::string_view entry, u64 block_threads) {
    const ptx::Function* const kernel = module.find_function(entry);
    if (kernel == nullptr || block_threads <= block_limit_for(most_thread_registers)) return false;
    // A thread of the largest block has 64 registers. Without a loop to unroll, this is too little code to fill them.
    constexpr std::ptrdiff_t few_instructions = 150;
    std::ptrdiff_t instructions = 0;
    for (const ptx::Function* function : ptx::reachable_functions(module, *kernel)) {
        if (has_loop(*function)) return true;
        instructions += std::ranges::count_if(
            function->body, [](const ptx::Statement& each) { return std::holds_alternative<ptx::Instruction>(each); });
    }
    return instructions > few_instructions;
}

std::string to_optimised_ptx(const Source& source, const std::filesystem::path& cache, Control& control) {
    // A whole program may be built with the last two, and its source may need them.
    return ptx_with({"-lineinfo", "--extended-lambda", "--expt-relaxed-constexpr"}, source, cache, control);
}

std::string usage_report(std::string_view ptx, int capability, const std::filesystem::path& cache, Control& control) {
    const Nvcc nvcc = required_nvcc("the optimised code");
    const std::filesystem::path entry = cache_entry(cache, usage_key(ptx, capability), nvcc);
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

std::optional<Usage> usage_in(std::string_view report, std::string_view entry) {
    const std::size_t start = report.find(fmt::format("entry function '{}'", entry));
    if (start == std::string_view::npos) return std::nullopt;
    report.remove_prefix(start + 1);
    report = report.substr(0, report.find("entry function '"));
    if (report.find(" registers") == std::string_view::npos) return std::nullopt;
    return Usage{number_before(report, " registers"), number_before(report, " bytes smem"),
                 number_before(report, " bytes spill stores"), number_before(report, " bytes stack frame")};
}

std::string optimised_key(const Source& source) { return content_key(source) + "-optimised"; }

std::string usage_key(std::string_view ptx, int capability) { return fmt::format("{}-sm_{}", digest(ptx), capability); }

}  // namespace gridlens::compile
