// Which nvcc is used, and how it is started.
#pragma once

#include "gpu/platform/process.h"

namespace gridlens::compile {

struct Nvcc {
    std::filesystem::path path;
    std::filesystem::path host_compiler;  ///< empty to let nvcc choose
    std::string origin;                   ///< "GRIDLENS_NVCC", "this installation", "this build" or "PATH"
};

/// The setting GRIDLENS_NVCC, else the nvcc that was installed with Gridlens or built it, else the one on PATH. A
/// setting that is no program throws BadInput.
std::optional<Nvcc> find_nvcc();

/// "13.0.88"
std::string nvcc_version(const Nvcc& nvcc);

/// nvcc with these options, in an environment without the variables that would change what it makes.
Command nvcc_command(const Nvcc& nvcc, const std::vector<std::string>& options);

/// The folders with the programs, headers and libraries of this nvcc and of its host compiler.
std::vector<std::filesystem::path> toolchain_folders(const Nvcc& nvcc);

/// Throws Unsupported, naming the file that needs it, where find_nvcc() finds none.
Nvcc required_nvcc(std::string_view file);

}  // namespace gridlens::compile
