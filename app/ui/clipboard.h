// An image to the desktop's clipboard. GLFW's clipboard takes text only, so a helper program carries it.
#pragma once

#include <string_view>

namespace gridlens::ui {

/// False where that cannot be done.
bool copy_png(std::string_view png);

}  // namespace gridlens::ui
