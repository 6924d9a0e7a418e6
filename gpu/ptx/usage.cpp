#include "gpu/ptx/usage.h"

#include <fmt/format.h>

#include <charconv>

#include "gpu/launch/occupancy.h"

namespace gridlens::ptx {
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

}  // namespace

bool may_lack_registers(const Module& module, std::string_view entry, u64 block_threads) {
    const Function* const kernel = module.find_function(entry);
    if (kernel == nullptr || block_threads <= block_limit_for(most_thread_registers)) return false;
    // A thread of the largest block has 64 registers. Without a loop to unroll, this is too little code to fill them.
    constexpr std::ptrdiff_t few_instructions = 150;
    std::ptrdiff_t instructions = 0;
    for (const Function* function : reachable_functions(module, *kernel)) {
        if (function->has_loop()) return true;
        instructions += std::ranges::distance(function->all<Instruction>());
    }
    return instructions > few_instructions;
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

}  // namespace gridlens::ptx
