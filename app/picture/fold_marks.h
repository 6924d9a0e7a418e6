// What explains a folded sheet: dots where cells are left out, blocks' outlines, numbers, and a map of the whole.
#pragma once

#include "app/picture/stage_layout.h"

namespace gridlens::picture {

/// All of those, for a pane that has a folding.
void draw_folding(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style);

/// In a strip, an arrow from each thread in view to the first element in view that it owns in the row below.
void draw_strip_arrows(Drawing& drawing, const Pane& threads, const Pane& row, const run::Frame& frame,
                       const Style& style);

/// The size of a buffer's name, to the left of its row in a strip.
float strip_name_size(const Style& style);

/// The width of the counts that stand with the sheet's map.
float map_words_width(const FoldableSheet& sheet, const run::Frame& frame, const Style& style);

}  // namespace gridlens::picture
