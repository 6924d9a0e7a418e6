// The card with the kernel's source, and a count of threads beside each line.
#pragma once

#include "app/picture/drawing.h"

namespace gridlens::picture {

struct CodeCard {
    float height = 0;
    std::vector<std::pair<u32, Rect>> lines;  ///< by their numbers in the source file
};

/// The line that is marked: the one being stepped, or the selected thread's check, race or bad access. 0 for none.
u32 marked_line(const run::Frame& frame);

CodeCard draw_code(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot);

}  // namespace gridlens::picture
