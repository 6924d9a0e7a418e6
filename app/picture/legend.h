// The key to the cells.
#pragma once

#include "app/picture/stage_layout.h"

namespace gridlens::picture {

/// The states of cells, and what the hues mean. With `stepping`, also the states that other steps of the launch have.
/// States that the run does not have are left out where that saves a row, and always in a sparse style.
/// Without the frame's `stage`, the legend allows for other buffers and for merged cells wherever there may be some.
float draw_legend(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot, bool stepping,
                  const Stage* stage = nullptr);

/// One legend for several frames, with a stage for each or for none.
float draw_legend(Drawing& drawing, std::span<const run::Frame* const> frames, const Style& style, Spot spot,
                  bool stepping, std::span<const Stage> stages = {});

}  // namespace gridlens::picture
