// The values that a proposal starts at, and what a run at those values corrects.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// Sets values at which the launch makes a readable picture. The guess's axes and sizes must be known.
void choose_start(const TrialRunner& runner, Guess& guess);

}  // namespace gridlens::guess
