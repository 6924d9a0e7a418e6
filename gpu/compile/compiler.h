// CUDA C++ to a Program, through nvcc and a cache. No text of the user's ever reaches a command line.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/base/control.h"
#include "gpu/ptx/program.h"
#include "gpu/source/compile_input.h"

namespace gridlens::compile {

using Source = source::CompileInput;
using source::CompileError;
using source::content_key;

struct Nvcc {
    std::filesystem::path path;
    std::filesystem::path host_compiler;  ///< empty to let nvcc choose
    std::string origin;                   ///< "GRIDLENS_NVCC", "this build" or "PATH"
};

/// The setting GRIDLENS_NVCC, else the nvcc that built Gridlens, else PATH. A setting that is no program throws.
std::optional<Nvcc> find_nvcc();

/// "13.0.88"
std::string nvcc_version(const Nvcc& nvcc);

/// PTX for the source, cached in `cache` by its content, its headers' and the nvcc in use. A cache that is damaged
/// or cannot be written only costs time. Throws CompileError, or Unsupported where there is no nvcc.
std::string to_ptx(const Source& source, const std::filesystem::path& cache, Control& control);

}  // namespace gridlens::compile
