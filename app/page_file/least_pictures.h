// The pictures that fill a scene's buffers, as a page holds them: plain pixels, and no more than its sliders can use.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::page_file {

/// A picture is kept larger than the deck's states need only up to this. Past it, a larger buffer is filled by
/// stretching.
inline constexpr u64 most_spare_pixels = u64{1} << 18;

/// Gives "the picture rose.png at 76 × 62 pixels"; empty if the scene has none.
std::string keep_least_pictures(scene::Scene& scene);

}  // namespace gridlens::page_file
