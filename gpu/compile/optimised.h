// The optimised compile: what a release build would run, and the registers that it takes on a given GPU.
// It is cached as to_ptx() is, and likewise no text of the user's reaches a command line.
#pragma once

#include "gpu/compile/compiler.h"
#include "gpu/ptx/usage.h"

namespace gridlens::compile {

/// As to_ptx(), but without -G: it has line numbers and no DWARF. Kernels have the same names in both.
std::string to_optimised_ptx(const Source& source, const std::filesystem::path& cache, Control& control);

/// What `ptxas -v` says of `ptx`. `capability` is 90 for compute capability 9.0.
/// Throws Unsupported where there is no nvcc, or where ptxas refuses the code or does not know that GPU.
std::string usage_report(std::string_view ptx, int capability, const std::filesystem::path& cache, Control& control);

}  // namespace gridlens::compile
