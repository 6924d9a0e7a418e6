// Recovers statements and conditions from the code that nvcc -G makes for them.
#pragma once

#include <map>

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// The function's stop points, by the place in the body that each comes before. A Condition comes before its branch,
/// and only its `truth.negated` is set: false if the condition holds when the branch is taken. `source` may be null.
std::multimap<std::size_t, StopPoint> stop_points_of(const ptx::Module& module, const ptx::Function& function,
                                                     const ptx::SourceFunction* source);

}  // namespace gridlens::sim
