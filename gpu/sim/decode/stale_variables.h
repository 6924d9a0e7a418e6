// Even with -G, nvcc drops an assignment whose value is never read, and leaves no trace of it in the code or the
// DWARF. The variable would seem to keep its old value. Only the source text can show that this happened.
#pragma once

#include <map>
#include <string>

#include "gpu/ptx/program.h"

namespace gridlens::sim {

/// For each of the function's variables that lost an assignment: the first line on which its value may be stale.
/// The result is empty if the program does not have its source.
std::map<std::string, u32> stale_from(const ptx::Program& program, const ptx::Function& function,
                                      const ptx::SourceFunction& source);

}  // namespace gridlens::sim
