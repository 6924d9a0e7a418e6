// The words for faults in a thread's own memory, and in the layout of an array.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

void word_misaligned(Finding& finding, const Fault& fault, const Clues& clues);
void word_stack_overflow(Finding& finding, const Fault& fault, const Clues& clues);
void word_invalid_atomic(Finding& finding, const Fault& fault, const Clues& clues);
void word_shared_overlap(Finding& finding, const Fault& fault, const Clues& clues);
void word_invalid_printf(Finding& finding, const Fault& fault, const Clues& clues);

}  // namespace gridlens::findings
