// Turns a kernel into one that records what it does, and that no bug of its own can crash or hang.
#pragma once

#include "gpu/device/kernel_analysis.h"

namespace gridlens::device {

/// A module with the analysed kernel, the functions it calls and the hooks. The kernel keeps its name and takes the
/// address of a LaunchPlan as a further argument. All its shared memory is dynamic.
/// Throws Unsupported, with the source line, for an instruction that cannot be guarded.
ptx::Module instrument(const ptx::Module& module, const KernelAnalysis& analysis);

}  // namespace gridlens::device
