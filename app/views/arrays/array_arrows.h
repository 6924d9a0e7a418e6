// The curved arrows that show values going from one array to another.
#pragma once

#include "app/views/parts.h"

namespace gridlens::views::arrays {

struct ArrowEnd {
    Rect cells;
    Rect around;           ///< the whole array, or the card that it is in
    bool in_card = false;  ///< an arrow above the card ends at its edge, and keeps off its titles
};

/// Leaves and lands on the sides of the cells that face each other, and passes behind the `words`.
void draw_arrow(const Sketch& sketch, const ArrowEnd& from, const ArrowEnd& to, Colour colour,
                std::span<const Rect> words);

}  // namespace gridlens::views::arrays
