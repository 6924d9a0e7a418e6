// Takes out of -G code the work that it repeats for every warp: copies, arithmetic on the launch's constants, and the
// three instructions that scale each array index.
//
// Tuned code makes the same accesses in the same order, reaches the same lines, counts the same work, and has the same
// values in its lasting registers (see stretches.h), other than those that never change.
#pragma once

#include "gpu/sim/code.h"

namespace gridlens::sim {

/// `detail` is one of the two tuned ones.
void tune(Code& code, Detail detail);

}  // namespace gridlens::sim
