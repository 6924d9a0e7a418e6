// One program from the PTX of several files whose device code refers to each other.
#pragma once

#include <span>

#include "gpu/ptx/program.h"

namespace gridlens::capture {

/// `user_files` has, for each text, the number that it gives the file whose lines the program is to know; or 0.
/// The order of the module's variables does not depend on those.
std::shared_ptr<const ptx::Program> link_program(std::span<const std::string> texts, std::span<const u32> user_files,
                                                 std::string source);

}  // namespace gridlens::capture
