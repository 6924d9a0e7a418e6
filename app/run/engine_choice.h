// The runs that the simulator gets through sooner than a GPU.
#pragma once

#include "gpu/base/control.h"
#include "gpu/device/gpu.h"

namespace gridlens::run {

/// The GPU's record; or the simulator's, if some thread loops for very long and the simulator soon gets to the end.
/// One thread is many times slower on a GPU, where an endless loop would take ten seconds to use up its budget.
Record run_unless_stuck(device::Gpu& gpu, const Job& job, Control& control);

/// Whether some launch has many threads that all run the same loops over the same elements. Recording their races
/// would keep a GPU busy for minutes.
bool repeats_itself(const Job& job);

}  // namespace gridlens::run
