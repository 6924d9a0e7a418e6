// The words for races and barriers, and the notes for their safe idioms.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

void describe_write_race(Finding& finding, const Fault& fault, const Clues& clues);
void describe_read_race(Finding& finding, const Fault& fault, const Clues& clues);
void describe_divergence(Finding& finding, const Fault& fault, const Clues& clues);

/// The note that stands in place of a finding, for a fault that is an idiom.
std::string idiom_note(const Fault& fault, const Clues& clues);

}  // namespace gridlens::findings
