#include "gpu/findings/launch_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/findings/index_causes.h"
#include "gpu/findings/local_words.h"
#include "gpu/findings/phrases.h"

namespace gridlens::findings {
namespace {

std::string cause_in_overflow(const Overflow& overflow) {
    const auto [line, sign, left, right] = overflow;
    const i64 result = sign == '+' ? left + right : sign == '-' ? left - right : left * right;
    return fmt::format(
        "The index comes from an integer overflow{}: {} {} {} is {}, which does not fit in an int. Calculate it in 64 "
        "bits: cast one operand to long long or size_t first.",
        on_line(line), grouped(left), sign, grouped(right), grouped(result));
}

}  // namespace

Finding refusal_finding(const Refusal& refusal, const LaunchShape& shape) {
    const bool bad_shape = refusal_of(LaunchShape{shape.grid, shape.block}).has_value();
    return {.kind = FindingKind::InvalidLaunch,
            .title = "A GPU refuses this launch",
            .message = fmt::format("{} CUDA 13 answers {}{}. The kernel does not run, and nothing is printed unless "
                                   "the program checks cudaGetLastError().",
                                   refusal.reason, refusal.cuda_error,
                                   bad_shape ? " (older versions: cudaErrorInvalidConfiguration)" : ""),
            .cause = cause_of_refusal(shape)};
}

void word_out_of_bounds(Finding& finding, const Fault& fault, const Clues& clues) {
    const LaunchShape& shape = clues.shape();
    const std::string deed = fmt::format("{} {}", who(fault.thread, shape), verb_of(fault.operation));
    if (fault.array.empty() && fault.space == MemorySpace::Global) {
        finding.title = "A pointer is aimed at nothing";
        finding.message = fmt::format("{} through a pointer that is not into any array{}.", deed, on_line(fault.line));
    } else if (fault.array.empty()) {
        finding.title = fmt::format("An access is outside {}", array_of(fault));
        finding.message = fmt::format("{} outside its {}{}.", deed, array_of(fault), on_line(fault.line));
    } else {
        finding.title = fmt::format("{} {} outside the array {}", grouped(fault.elements),
                                    fault.elements == 1 ? "index is" : "indices are", array_of(fault));
        const std::string but = fault.index < 0 ? "starts at index 0"
                                : std::cmp_less(fault.index, fault.array_elements)
                                    ? "ends before that access does"
                                    : "has " + counted(fault.array_elements, "element");
        const std::string alias = fault.evidence.spelling.empty()
                                      ? ""
                                      : fmt::format(", which is the same place as {}[{}]", fault.array, fault.index);
        finding.message = fmt::format("{} {}{}{}, but `{}` {}.", deed, element_of(fault), on_line(fault.line), alias,
                                      fault.array, but);
    }
    if (fault.space == MemorySpace::Local && !fault.array.empty()) {
        finding.message +=
            fault.operation == Operation::Read
                ? " Gridlens blocked it and gave 0. On a real GPU it may read another of the thread's variables."
                : " Gridlens blocked it. On a real GPU it may overwrite another of the thread's variables.";
    } else {
        finding.message += fault.operation == Operation::Read
                               ? " Gridlens blocked it and gave 0. A real GPU may silently read other data, and such a "
                                 "write may corrupt memory."
                               : " Gridlens blocked it. A real GPU may silently corrupt memory.";
    }
    if (fault.evidence.overflow) {
        finding.cause = cause_in_overflow(*fault.evidence.overflow);
    } else {
        finding.cause = fault.space == MemorySpace::Local ? cause_of_local_overrun(clues, fault)
                                                          : cause_of_out_of_bounds(clues, fault);
    }
}

void word_assertion(Finding& finding, const Fault& fault, const Clues& clues) {
    // A trap has no text.
    finding.title = fault.detail.empty() ? "A thread aborts the kernel" : "An assertion fails";
    finding.message = fmt::format("{} {}{}{}. A real GPU stops the kernel, and later CUDA calls fail.",
                                  who(fault.thread, clues.shape()), fault.detail.empty() ? "aborts" : "fails a check",
                                  on_line(fault.line), fault.detail.empty() ? "" : ": " + fault.detail);
}

void word_division(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "An integer is divided by zero";
    finding.message = fmt::format(
        "{} divides an integer by zero{}. A real GPU goes on without an error, and the result means nothing.",
        who(fault.thread, clues.shape()), on_line(fault.line));
}

std::string assertion_output(const Fault& fault, const LaunchShape& shape) {
    const AssertSite& site = fault.evidence.assertion;
    std::string text;
    for (const u64 rank : site.threads) {
        if (site.line == 0) break;  // a trap prints nothing
        const auto [block, thread] = place_of(rank, shape);
        text += fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n", site.file,
                            site.line, site.function, block.x, block.y, block.z, thread.x, thread.y, thread.z,
                            fault.detail);
    }
    return text;
}

}  // namespace gridlens::findings
