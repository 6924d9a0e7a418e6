// How nvcc is started.
#pragma once

#include "gpu/compile/compiler.h"
#include "gpu/compile/process.h"

namespace gridlens::compile {

/// nvcc with these options, in an environment without the variables that would change what it makes.
Command nvcc_command(const Nvcc& nvcc, const std::vector<std::string>& options);

}  // namespace gridlens::compile
