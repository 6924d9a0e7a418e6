// Where the viewer is: the WebAssembly and the scripts that every page holds.
#pragma once

#include <filesystem>

#include "gpu/base/control.h"

namespace gridlens::native {

/// Whether viewer_folder() would build the viewer: this program is a checkout's, and is newer than its viewer.
bool viewer_needs_building();

/// $GRIDLENS_VIEWER, or share/gridlens/viewer beside the program's folder. In a checkout it first runs `./run viewer`
/// if need be, which takes minutes the first time. Throws Cancelled, or Unsupported if there is no viewer.
std::filesystem::path viewer_folder(Control& control);

}  // namespace gridlens::native
