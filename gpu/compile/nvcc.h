// How nvcc is started.
#pragma once

#include "gpu/compile/compiler.h"
#include "gpu/platform/process.h"

namespace gridlens::compile {

/// nvcc with these options, in an environment without the variables that would change what it makes.
Command nvcc_command(const Nvcc& nvcc, const std::vector<std::string>& options);

/// The folders with the programs, headers and libraries of this nvcc and of its host compiler.
std::vector<std::filesystem::path> toolchain_folders(const Nvcc& nvcc);

/// Throws Unsupported, naming the file that needs it, where find_nvcc() finds none.
Nvcc required_nvcc(std::string_view file);

}  // namespace gridlens::compile
