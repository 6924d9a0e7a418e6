// PTX names as the source spells them.
#pragma once

#include <string>

namespace gridlens::ptx {

/// "math::scale<float, 4>" for a function, "math::count" for a variable, "tile" for a function's own static variable.
/// A name that is not mangled is its own source name.
std::string source_name(const std::string& ptx_name);

}  // namespace gridlens::ptx
