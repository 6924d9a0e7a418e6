#include "gpu/findings/local_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/core/text.h"
#include "gpu/findings/phrases.h"

namespace gridlens::findings {

void word_misaligned(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = fmt::format("An access to {} is misaligned", array_of(fault));
    finding.message = fmt::format(
        "{} {} {}{} at an address that is not a multiple of the access's size. Gridlens blocked it. A real GPU "
        "stops the kernel with cudaErrorMisalignedAddress.",
        who(fault.thread, clues.shape()), verb_of(fault.operation), element_of(fault), on_line(fault.line));
}

void word_stack_overflow(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "A thread's stack overflows";
    finding.message = fmt::format("{} runs out of stack{}.", who(fault.thread, clues.shape()), on_line(fault.line));
}

void word_invalid_atomic(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "An atomic is aimed at a thread's own memory";
    finding.message = fmt::format("{} atomically updates {}{}.", who(fault.thread, clues.shape()), array_of(fault),
                                  on_line(fault.line));
}

void word_shared_overlap(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "Two extern __shared__ arrays are the same memory";
    finding.message =
        fmt::format("{} uses {}{}.", who(fault.thread, clues.shape()), element_of(fault), on_line(fault.line));
}

void word_invalid_printf(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "A printf format does not match its arguments";
    finding.message = fmt::format("{} calls printf{}.", who(fault.thread, clues.shape()), on_line(fault.line));
}

}  // namespace gridlens::findings
