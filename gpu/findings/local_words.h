// The words for faults in a thread's own memory, in the layout of an array, and in a printf.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

void word_misaligned(Finding& finding, const Fault& fault, const Clues& clues);
void word_stack_overflow(Finding& finding, const Fault& fault, const Clues& clues);
void word_invalid_atomic(Finding& finding, const Fault& fault, const Clues& clues);
void word_shared_overlap(Finding& finding, const Fault& fault, const Clues& clues);
void word_invalid_printf(Finding& finding, const Fault& fault, const Clues& clues);

std::string cause_of_local_overrun(const Clues& clues, const Fault& fault);

}  // namespace gridlens::findings
