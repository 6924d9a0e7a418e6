// How much of a page a drawing takes, whichever view made it.
#pragma once

#include "app/picture/drawing.h"

namespace gridlens::figure {

/// Roughly how many square pixels of `area` lie under cells and boxes.
float covered_area(const picture::Drawing& drawing, const picture::Rect& area);

/// Where the drawing's text ends on the right; 0 if it has none.
float text_right(const picture::Drawing& drawing, const picture::Style& style);

/// How many bytes of text the drawing has, which falls when a label is cut or left out.
std::size_t text_length(const picture::Drawing& drawing);

}  // namespace gridlens::figure
