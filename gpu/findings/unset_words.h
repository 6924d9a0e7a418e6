// The words and causes for values that nothing has set.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

void word_unset_read(Finding& finding, const Fault& fault, const Clues& clues);

}  // namespace gridlens::findings
