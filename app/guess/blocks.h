// Finds the block that fits a kernel's tiles, shared arrays and assertions.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// The blocks that the kernel's constants suggest, the likeliest first. A GPU accepts each, and there is at least one.
std::vector<Dim3> candidate_blocks(const KernelFacts& kernel);

/// The weight of the trial's faults that a wrong block would cause. Each weighs 2 or more.
double misfit_of(const Trial& trial);

void set_block(Guess& guess, const KernelFacts& kernel, Dim3 block, bool sliders);

/// Whether the kernel also works with other blocks than this, so that the block's sizes can be sliders.
bool block_may_vary(const TrialRunner& runner, const Guess& guess, Dim3 block);

/// Sets the block that fits best, and gives its misfit. That is 1 if its only flaw is gaps in a buffer.
double choose_block(const TrialRunner& runner, Guess& guess);

}  // namespace gridlens::guess
