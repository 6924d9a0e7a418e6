// Tells the loads that only copy a value from those whose value is used.
#pragma once

#include <set>

#include "gpu/ptx/module.h"

namespace gridlens::ptx {

/// The loads of `function` whose values are only stored, passed on inside a struct, or never used.
std::set<const Instruction*> copying_loads(const Function& function);

}  // namespace gridlens::ptx
