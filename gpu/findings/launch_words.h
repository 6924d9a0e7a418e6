// The words for a refused launch, an access out of bounds, a failed assertion and a division by zero.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

Finding refusal_finding(const Refusal& refusal, const LaunchShape& shape);

void word_out_of_bounds(Finding& finding, const Fault& fault, const Clues& clues);
void word_assertion(Finding& finding, const Fault& fault, const Clues& clues);
void word_division(Finding& finding, const Fault& fault, const Clues& clues);

/// What CUDA prints on stderr for a failed assert(): a line for each thread. Empty for a trap.
std::string assertion_output(const Fault& fault, const LaunchShape& shape);

}  // namespace gridlens::findings
