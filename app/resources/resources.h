// The files that are linked into the program, so that it runs from anywhere: shaders, lessons and fonts.
#pragma once

#include <map>
#include <string_view>

namespace gridlens::resources {

/// By path: "shaders/paint.frag", "assets/lessons/01-vector-add.toml", "fonts/Inter-Regular.ttf".
const std::map<std::string_view, std::string_view>& files();

}  // namespace gridlens::resources
