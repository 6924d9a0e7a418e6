// Turns a kernel into one that records what it does, and that no bug of its own can crash or hang.
#pragma once

#include "gpu/device/survey.h"

namespace gridlens::device {

/// A module with the surveyed kernel, the functions it calls and the hooks. The kernel keeps its name and takes the
/// address of a Plan as a further argument. All its shared memory is dynamic.
/// Throws Unsupported, with the source line, for an instruction that cannot be guarded.
ptx::Module instrument(const ptx::Module& module, const Survey& survey);

}  // namespace gridlens::device
