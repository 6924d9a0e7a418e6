// The card with the block in flight: what each warp is doing, and the block's shared memory.
#pragma once

#include "app/picture/drawing.h"

namespace gridlens::picture {

/// Whether the frame is at a grain and a time that have a block in flight to show.
bool shows_block(const run::Frame& frame);

float draw_block(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot);

}  // namespace gridlens::picture
