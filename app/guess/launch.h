// Finds a kernel's block, grid and argument values by trial runs. Names only break ties.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// If the kernel takes dynamic shared memory, the guess's `shared` is all that a block may have.
Guess guess_launch(const TrialRunner& runner);

}  // namespace gridlens::guess
