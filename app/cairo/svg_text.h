// Text as SVG elements that an editor can change. Cairo's own SVG files have only outlines.
#pragma once

#include "app/figure/paint_list.h"

namespace gridlens::cairo {

/// One group with all the list's text, each piece under the clips that it had. The runs of a line are one element.
std::string svg_text_group(const figure::PaintList& list);

}  // namespace gridlens::cairo
