// The key to the cells.
#pragma once

#include "app/picture/drawing.h"

namespace gridlens::picture {

/// The states of cells, and what the hues mean. With `stepping`, also the states that only a launch in flight has.
/// States that the run does not have are left out where that saves a row, and always in a sparse style.
float draw_legend(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot, bool stepping);

/// One legend for several frames.
float draw_legend(Drawing& drawing, std::span<const run::Frame* const> frames, const Style& style, Spot spot,
                  bool stepping);

}  // namespace gridlens::picture
