// A launch's grid: as the scene wrote it, rounded up, rounded down, or set by hand.
// A size can be rounded where the scene divides something by the block's size along the same axis.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::scene {

bool can_round(const LaunchSpec& launch);

/// Up or Down if every axis that can be rounded is written that way; otherwise AsWritten.
GridMode written_rounding(const LaunchSpec& launch);

/// The expression that gives gridDim along `axis` of launch number `launch`.
Expression grid_size(const Scene& scene, const Setup& setup, std::size_t launch, int axis);

}  // namespace gridlens::scene
