// Takes out of -G code the work that it repeats for every warp: calls of short functions, copies, arithmetic on the
// launch's constants, and the three instructions that scale each array index. passes.h has the steps.
//
// Fast code makes the same accesses in the same order, reaches the same lines, counts the same work, and has the same
// values in the registers that its loops carry.
#pragma once

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// `mode` is DecodeMode::Fast or DecodeMode::FastAvx2.
void optimise(DecodedKernel& code, DecodeMode mode);

}  // namespace gridlens::sim
