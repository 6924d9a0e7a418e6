// A compiled source file: what the engines run. A Program never changes, so threads share it freely.
#pragma once

#include "gpu/ptx/debug_info.h"
#include "gpu/ptx/module.h"

namespace gridlens::ptx {

struct Program {
    Module module;
    DebugInfo debug;
    std::string source;  ///< the user's text; without it, an assignment that nvcc dropped goes unnoticed
};

}  // namespace gridlens::ptx
