// ALUs with their registers below them, wired to an instruction just above the area. `zoom` enlarges the text.
// Without a state, the ALUs stand idle. Clicking an ALU selects its thread.
#pragma once

#include "app/views/parts.h"

namespace gridlens::views {

/// The 32 lanes in one, two or four rows, whichever shows the most values.
std::vector<Hotspot> draw_warp_lanes(Drawing& drawing, const Style& style, Rect area, float zoom,
                                     const run::Frame& frame, const std::optional<BlockState>& state);

/// A CPU's one ALU, which does the work of one lane of the warp.
std::vector<Hotspot> draw_one_alu(Drawing& drawing, const Style& style, Rect area, float zoom, const run::Frame& frame,
                                  const std::optional<BlockState>& state, u32 lane);

}  // namespace gridlens::views
