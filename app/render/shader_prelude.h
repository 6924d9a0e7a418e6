// The GLSL that every shader starts with: the constants and tables of the C++ headers, under their names in capitals.
#pragma once

#include <string>

namespace gridlens::render {

std::string shader_prelude();

}  // namespace gridlens::render
