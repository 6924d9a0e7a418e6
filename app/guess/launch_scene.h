// One launch of a whole program as a scene of its own, whose sizes are sliders.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::guess {

/// The scene starts at the launch's own sizes, mistakes included; its buffers hold fills, not the program's data.
/// `folder` is where the code's headers are. Throws Unsupported, saying why, for a launch whose arguments are not all
/// numbers and pointers to the start of memory without pointers in it.
scene::Scene scene_of_launch(const capture::Capture& run, std::size_t launch, const std::filesystem::path& folder);

}  // namespace gridlens::guess
