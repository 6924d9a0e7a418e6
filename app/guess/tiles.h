// Finds the launch of a kernel in which each block works out one tile of a matrix, whose size is a constant. Its block
// need not have the tile's shape: it may be flat, and each thread may see to several elements.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// Where a lone block goes wrong at every size that such a kernel might have, the least misfit. This takes little work.
std::optional<double> misfit_of_every_block(const TrialRunner& runner);

/// Sets the block and both axes of the grid, and gives the block's misfit. For any other kind of kernel, or if the
/// grid is known already, it gives none and leaves the guess as it is.
std::optional<double> follow_tiles(const TrialRunner& runner, Guess& guess);

}  // namespace gridlens::guess
