// A Module to PTX text that the driver accepts. DWARF is left out, so that the driver optimises the code.
#pragma once

#include <string>

#include "gpu/ptx/module.h"

namespace gridlens::ptx {

/// Keeps `.file` and `.loc`. Every function is declared before the variables and the first body.
std::string print(const Module& module);

std::string print(const Instruction& instruction);

}  // namespace gridlens::ptx
