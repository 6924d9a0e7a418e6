// CUDA C++ to PTX, through nvcc and a cache. No text of the user's ever reaches a command line.
#pragma once

#include <filesystem>
#include <string>

#include "gpu/base/control.h"
#include "gpu/compile/nvcc.h"
#include "gpu/source/compile_input.h"

namespace gridlens::compile {

/// PTX for the source, cached in `cache` by its content, its headers' and the nvcc in use. A cache that is damaged
/// or cannot be written only costs time. It starts with its source::Omissions, and is for the oldest GPU that the
/// source compiles for. Throws CompileError, or Unsupported where there is no nvcc.
std::string to_ptx(const source::CompileInput& input, const std::filesystem::path& cache, Control& control);

/// The PTX that a release build would run, cached as by to_ptx(). It has line numbers and no DWARF, and its kernels
/// have the same names.
std::string to_optimised_ptx(const source::CompileInput& input, const std::filesystem::path& cache, Control& control);

/// The input without what to_ptx() leaves out of it.
source::CompileInput as_compiled(const source::CompileInput& input, Control& control);

/// What `ptxas -v` says of `ptx`. `capability` is 90 for compute capability 9.0.
/// Throws Unsupported where there is no nvcc, or where ptxas refuses the code or does not know that GPU.
std::string usage_report(std::string_view ptx, int capability, const std::filesystem::path& cache, Control& control);

}  // namespace gridlens::compile
