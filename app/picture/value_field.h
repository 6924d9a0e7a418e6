// A buffer coloured by value: its cells as the pixels of a picture, with the blocks' borders and the faults over them.
#pragma once

#include "app/picture/stage_layout.h"

namespace gridlens::picture {

/// The pane has a memory_sheet() of the frame. Where cells merge, the first gives the colour, and a fault
/// in any of them still shows. Gives whether the cells are labelled with their values.
bool draw_value_field(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style);

/// The whole buffer, as large as fits in the area. A buffer with one size is one row. Gives where it is.
Rect draw_value_field(Drawing& drawing, std::size_t buffer, const Rect& area, const run::Frame& frame,
                      const Style& style);

/// Whether draw_value_field() draws any border of a block in the pane.
bool shows_borders(const Pane& pane, const run::Frame& frame, const Style& style);

/// A piece of a block's border, for a legend.
void border_marks(Drawing& drawing, const Rect& swatch, const Style& style);

}  // namespace gridlens::picture
