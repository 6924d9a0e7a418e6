// A compiled source file: what the engines run. A Program never changes, so threads share it freely.
#pragma once

#include <memory>

#include "gpu/ptx/debug_info.h"
#include "gpu/ptx/module.h"

namespace gridlens::ptx {

struct Program {
    Module module;
    DebugInfo debug;
    std::string source;  ///< the user's text; without it, an assignment that nvcc dropped goes unnoticed
};

/// The name under which nvcc sees the user's source, and so the name of the user's file in the PTX.
inline constexpr std::string_view source_file_name = "gridlens_source.cu";

/// Reads the PTX that `nvcc -G` gave for the text `source`.
std::shared_ptr<const Program> load_program(std::string_view ptx, std::string_view source = {});

}  // namespace gridlens::ptx
