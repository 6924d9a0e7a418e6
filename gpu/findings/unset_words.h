// The words and causes for values that nothing has set, and for those that reach no result.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

void describe_unset_read(Finding& finding, const Fault& fault, const Clues& clues);

/// The note for `clues.summary.lost_values`, which is set.
std::string lost_values_note(const Clues& clues);

}  // namespace gridlens::findings
