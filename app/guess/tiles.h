// Finds the launch of a kernel in which each block works out one tile of a matrix, whose size is a constant. Its block
// need not have the tile's shape: it may be flat, and each thread may see to several elements.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// Sets the block and both axes of the grid, and gives the block's misfit. For any other kind of kernel, or if the
/// grid is known already, it gives none and leaves the guess as it is.
std::optional<double> follow_tiles(const TrialRunner& runner, Guess& guess);

}  // namespace gridlens::guess
