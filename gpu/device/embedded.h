// The engine's own GPU code, from the kernels folder, compiled when Gridlens is built.
#pragma once

#include "gpu/ptx/module.h"

namespace gridlens::device {

const ptx::Module& hooks_module();
const ptx::Module& summary_module();

}  // namespace gridlens::device
