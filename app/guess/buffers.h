// The sliders, buffers and launch for one kernel.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// Adds a sentence to `remarks` for each thing that it assumes and a reader might not.
scene::Draft guess_setup(const TrialRunner& runner, std::vector<std::string>& remarks);

}  // namespace gridlens::guess
