// The card with the selected thread's arithmetic, or the selected element's threads.
#pragma once

#include "app/picture/drawing.h"

namespace gridlens::picture {

/// The selected thread's lines with its values put in, and its accesses; for a selected element, its threads first.
/// While stepping, the card has only what the thread has done so far.
float draw_thread(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot,
                  std::size_t most_lines = 1000);

}  // namespace gridlens::picture
