// A small picture of a scene, without text, to know it by.
#pragma once

#include "app/picture/theme.h"
#include "app/scene/scene.h"
#include "gpu/base/control.h"

namespace gridlens::cairo {

struct Thumbnail {
    u32 width = 0, height = 0;
    std::vector<u32> pixels;  ///< 0xFFRRGGBB, top row first
};

/// Runs the scene in the simulator.
Thumbnail thumbnail_of(const std::shared_ptr<const scene::Scene>& scene, u32 width, u32 height,
                       const picture::Theme& theme, Control& control);

}  // namespace gridlens::cairo
