#include "gpu/findings/local_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/findings/phrases.h"

namespace gridlens::findings {
namespace {

/// What is wrong with the conversion, and then what to do about it.
std::pair<std::string, std::string> misprint_words(const Fault& fault) {
    const std::string& conversion = fault.detail;
    const std::string value = fmt::format("value {} after the format", fault.index);
    const auto has = [&conversion](std::string_view part) { return conversion.find(part) != std::string::npos; };
    switch (fault.evidence.misprint) {
        case Misprint::Missing:
            return {fmt::format("{} needs {}, and the call does not have it", conversion, value),
                    "Pass one value for each conversion, and write %% for a percent sign."};
        case Misprint::TooMany:
            return {"it passes more than 32 values, which is the most that a kernel's printf takes",
                    "Split the call in two."};
        case Misprint::FloatAsInteger:
            return {fmt::format("{} is given {}, which is a floating-point number", conversion, value),
                    "Print it with %f or %g."};
        case Misprint::WrongSize:
            return {fmt::format("{} is given {}, which has {}", conversion, value,
                                counted(fault.evidence.element_bytes, "byte")),
                    fault.evidence.element_bytes == 8
                        ? "Print a 64-bit integer with %lld or %llu."
                        : "Print an int with %d, or cast the value to the conversion's type."};
        default:
            return {fmt::format("a kernel's printf does not have the conversion {}", conversion),
                    has(".*")                          ? "Write the precision into the format, as in %.2f."
                    : has("hh")                        ? "Leave out the hh."
                    : has("z") || has("t") || has("j") ? "Use %llu or %lld, and cast the value to that type."
                                                       : "Write %% if a percent sign is meant."};
    }
}

}  // namespace

void word_misaligned(Finding& finding, const Fault& fault, const Clues& clues) {
    const std::string deed = fmt::format("{} {} {}{}", who(fault.thread, clues.shape()), verb_of(fault.operation),
                                         element_of(fault), on_line(fault.line));
    finding.title = fmt::format("An access to {} is misaligned", array_of(fault));
    if (!fault.detail.empty()) {
        finding.message = fmt::format(
            "{} as a field of a {}, through a pointer that is not a multiple of {} bytes. An optimised build reaches "
            "neighbouring fields in one access, and a real GPU then stops the kernel with cudaErrorMisalignedAddress.",
            deed, fault.detail, fault.evidence.element_bytes);
        finding.cause = fmt::format("Cast to {}* only at a multiple of {} bytes from the start of the array.",
                                    fault.detail, fault.evidence.element_bytes);
        return;
    }
    finding.message = deed +
                      " at an address that is not a multiple of the access's size. Gridlens blocked it. A real GPU "
                      "stops the kernel with cudaErrorMisalignedAddress.";
    if (fault.evidence.spelling.empty() || fault.evidence.spelling.starts_with(fault.array + '[')) return;
    finding.cause = fmt::format(
        "{} points into the same allocation as `{}`: round its offset up to a multiple of its elements' size, or put "
        "the larger type first.",
        array_of(fault), fault.array);
}

/// The fault's `elements` is the depth, and its `element_bytes` the size of one call.
void word_stack_overflow(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "A thread's stack overflows";
    finding.message = fmt::format(
        "{} makes a recursive call{} when it is already {} deep. Each call takes at least {}, even in an optimised "
        "build, and a thread's stack has {}. Gridlens stopped the launch. A real GPU stops the kernel with "
        "cudaErrorIllegalAddress.",
        who(fault.thread, clues.shape()), on_line(fault.line), counted(fault.elements, "call"),
        counted(fault.evidence.element_bytes, "byte"), counted(clues.job.stack_bytes, "byte"));
    finding.cause =
        "Check that the recursion ends. If it does, turn it into a loop, or raise the limit with "
        "cudaDeviceSetLimit(cudaLimitStackSize, bytes).";
}

void word_invalid_atomic(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "An atomic is aimed at a thread's own memory";
    finding.message = fmt::format(
        "{} atomically updates {}{}. Atomics work only on global and shared memory, so a real GPU stops the kernel "
        "with "
        "an error.",
        who(fault.thread, clues.shape()),
        fault.array.empty() ? "a local variable" : "its local variable `" + fault.array + '`', on_line(fault.line));
    finding.cause =
        "Each thread has its own copy of a local variable: update it without an atomic, or make it __shared__ if the "
        "block's threads are to share it.";
}

void word_shared_overlap(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = fmt::format("`{}` and `{}` are the same memory", fault.array, fault.detail);
    finding.message = fmt::format(
        "{} reads {}{}, but the store to `{}`{} has overwritten it. All the extern __shared__ arrays of a kernel start "
        "at "
        "the same address, on a real GPU too.",
        who(fault.thread, clues.shape()), element_of(fault), on_line(fault.line), fault.detail,
        on_line(fault.evidence.other_line));
    finding.cause = "Declare one extern __shared__ array, and make the other a pointer to its second part.";
}

void word_invalid_printf(Finding& finding, const Fault& fault, const Clues& clues) {
    const auto [mistake, cause] = misprint_words(fault);
    finding.title = "A printf prints wrong text on a GPU";
    finding.message = fmt::format("{} calls printf{}, but {}. A real GPU does not print what was meant.",
                                  who(fault.thread, clues.shape()), on_line(fault.line), mistake);
    finding.cause = cause;
}

std::string cause_of_local_overrun(const Clues& clues, const Fault& fault) {
    if (fault.array.empty() || std::cmp_not_equal(fault.index, fault.array_elements)) return {};
    const u64 used = fault.evidence.last_index + 1;
    if (fault.elements != used - fault.array_elements || !clues.is_argument(used)) return {};
    return fmt::format("The kernel is given a size of {}, but `{}` has room for only {}.", grouped(used), fault.array,
                       grouped(fault.array_elements));
}

}  // namespace gridlens::findings
