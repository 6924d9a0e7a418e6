// Finds a kernel's block, grid and argument values by trial runs. Names only break ties.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// If the kernel takes dynamic shared memory, the guess's `shared` is all that a block may have.
/// Throws as make_legal().
Guess guess_launch(const TrialRunner& runner);

/// Changes the integers as little as it takes for a GPU to accept the launch. Throws Unsupported if nothing helps.
void make_legal(const TrialRunner& runner, Guess& guess);

/// How badly the best block fits the kernel, which tells a template's usable arguments from others. See misfit_of().
double least_misfit(const TrialRunner& runner);

}  // namespace gridlens::guess
