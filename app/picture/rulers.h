// What says where you are on a sheet: the numbers along its edges, slices' titles, and the outlines of blocks and
// warps.
#pragma once

#include "app/picture/stage_layout.h"

namespace gridlens::picture {

float ruler_size(const Style& style);

/// The room that rulers need above a viewport, and to its left.
float ruler_height(const Style& style);
float thread_ruler_width(const run::Outcome& outcome, const Style& style);
float memory_ruler_width(const MemoryExtent& extent, const Style& style);

void draw_thread_rulers(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style);
void draw_memory_rulers(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style);

}  // namespace gridlens::picture
