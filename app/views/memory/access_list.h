// The list of a kernel's accesses, with the launch's totals for each.
#pragma once

#include "app/views/memory/access_choice.h"
#include "app/views/parts.h"

namespace gridlens::views::requests {

struct ListLayout {
    std::size_t rows = 0;
    float row_height = 0, text_size = 0;  ///< in pixels, and in units
};

/// The list is no higher than `room`.
ListLayout lay_out_list(const Style& style, const RequestChoice& choice, float room);
void draw_list(Sketch& sketch, const RequestChoice& choice, const ListLayout& layout, Rect area);

}  // namespace gridlens::views::requests
