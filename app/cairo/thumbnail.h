// A small picture of a scene, without text, to know it by.
#pragma once

#include "app/figure/figure.h"

namespace gridlens::cairo {

struct Thumbnail {
    u32 width = 0, height = 0;
    std::vector<u32> pixels;  ///< 0xFFRRGGBB, top row first
};

/// The first pin of the view that most of the deck's pins show, or else the deck's current state.
scene::State thumbnail_state(const scene::Deck& deck);

/// Runs the scene in the simulator.
Thumbnail thumbnail_of(const std::shared_ptr<const scene::Scene>& scene, u32 width, u32 height,
                       const picture::Theme& theme, Control& control);

}  // namespace gridlens::cairo
