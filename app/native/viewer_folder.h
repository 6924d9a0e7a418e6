// Where the viewer is: the WebAssembly and the scripts that every page holds.
#pragma once

#include <filesystem>

#include "gpu/base/control.h"

namespace gridlens::native {

/// $GRIDLENS_VIEWER, or share/gridlens/viewer beside the program's folder. Throws Unsupported if it is not there.
std::filesystem::path viewer_folder(Control& control);

}  // namespace gridlens::native
