// What a kernel's sizes must be multiples of: its tiles, or the width of its vector accesses.
//
// A kernel with tiles and no bounds check at all is meant for whole tiles. One that checks any size is meant for all
// sizes, so a check that it lacks is a mistake. So is a missing check in a kernel without tiles.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// Adds to the guess's `multiples`, and sets its `whole_tiles`. Its axes must be known.
void assume_multiples(const TrialRunner& runner, Guess& guess);

/// A kernel that takes `n % 4` is meant for any `n`. If its vector accesses are misaligned there, `n` starts there.
void start_at_remainder(const TrialRunner& runner, Guess& guess);

void remark_on_multiples(const KernelFacts& kernel, const Guess& guess, std::vector<std::string>& remarks);

}  // namespace gridlens::guess
