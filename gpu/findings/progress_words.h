// The words for a launch that was stopped.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

void describe_no_progress(Finding& finding, const Fault& fault, const Clues& clues);

/// Why a launch that ran out of steps is not judged. The text names the limit, and the flag that raises it.
std::string out_of_steps_text(const Fault& fault, const Clues& clues);

/// The note on a launch whose blocks waited for later ones, and finished. Empty for any other launch.
std::string waiting_blocks_note(const Clues& clues);

}  // namespace gridlens::findings
