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

namespace gridlens::compile {

struct Source {
    std::string name = "kernel.cu";  ///< what nvcc's messages call it
    std::string text;
    std::vector<std::filesystem::path> include_folders;
    std::map<std::string, std::string> defines;
};

/// nvcc refused the source. The message is nvcc's own, with the user's file names and line numbers.
struct CompileError : BadInput {
    using BadInput::BadInput;
};

struct Nvcc {
    std::filesystem::path path;
    std::filesystem::path host_compiler;  ///< empty to let nvcc choose
    std::string origin;                   ///< "GRIDLENS_NVCC", "this build" or "PATH"
};

/// The setting GRIDLENS_NVCC, else the nvcc that built Gridlens, else PATH. A setting that is no program throws.
std::optional<Nvcc> find_nvcc();

/// "13.0.88"
std::string nvcc_version(const Nvcc& nvcc);

/// Names a source by its text and defines, the same on every machine.
std::string content_key(const Source& source);

/// PTX for the source, cached in `cache` by its content, its headers' and the nvcc in use. A cache that is damaged
/// or cannot be written only costs time. Throws CompileError, or Unsupported where there is no nvcc.
std::string to_ptx(const Source& source, const std::filesystem::path& cache, Control& control);

/// Reads what to_ptx() gave for the text `source`.
std::shared_ptr<const ptx::Program> load_program(std::string_view ptx, std::string_view source = {});

}  // namespace gridlens::compile
