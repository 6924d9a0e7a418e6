// The words and the likely causes for races and barriers, and the notes for their safe idioms.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

void describe_write_race(Finding& finding, const Fault& fault, const Clues& clues);
void describe_read_race(Finding& finding, const Fault& fault, const Clues& clues);
void describe_divergence(Finding& finding, const Fault& fault, const Clues& clues);

/// "Every thread does the same 131,072 additions", if it does; otherwise empty.
std::string repeated_work(const Clues& clues, const Fault& fault);
std::string cause_of_repeated_work(const Clues& clues, const Fault& fault);

/// The note that stands in place of a finding, for a fault that is an idiom.
std::string idiom_note(const Fault& fault, const Clues& clues);

}  // namespace gridlens::findings
