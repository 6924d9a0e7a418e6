// What a kernel's size arguments mean, and the sizes that they suggest for its arrays.
//
// A wrong row length does no harm while all the sizes are equal. So an array's size is measured at equal sizes, and
// then held against runs in which each size in turn is the largest.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// Fills in the guess's `sizes`, `row_lengths` and `overrun_shapes`.
void follow_signature(const TrialRunner& runner, Guess& guess);

/// Exchanges the starting values of two sizes, if the kernel overruns one of `buffers` only that way round.
void start_at_overrun(const TrialRunner& runner, Guess& guess, std::span<const scene::BufferDraft> buffers);

}  // namespace gridlens::guess
