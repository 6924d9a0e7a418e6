// Puts the arrays on the page by how they are used, with cells as large as the room allows.
#pragma once

#include "app/picture/drawing.h"
#include "app/views/arrays/array_axis.h"
#include "app/views/arrays/array_shape.h"
#include "app/views/arrays/array_uses.h"

namespace gridlens::views::arrays {

/// What the layout needs to know of an array.
struct Outline {
    ArrayShape shape;
    Role role = Role::Input;
    Alignment follows;  ///< a shared array has that of the array that it copies
    /// Rising: both ends of every stretch of rows, or of columns, that are lit up alike. These never fold.
    std::vector<u32> kept_rows, kept_columns;
    bool is_threads = false;  ///< the block's threads, which stand with its shared arrays
    float title_width = 0;    ///< in pixels
    float label_width = 0;    ///< of its widest value, in pixels at the smallest size of text
};

struct LayoutNeeds {
    float card_title_width = 0;  ///< in pixels
    bool may_fold = true;
};

struct PlacedArray {
    Axis rows, columns;
    picture::Rect cells;
    picture::Rect title;  ///< above the cells and their ruler
    bool row_ruler = false, column_ruler = false;

    // On average, where an axis is not even.
    float cell_width() const { return cells.width() / static_cast<float>(columns.slots()); }
    float cell_height() const { return cells.height() / static_cast<float>(rows.slots()); }

    picture::Rect slot_rect(u32 row_slot, u32 column_slot) const;
    /// The slots that the region has a part in.
    picture::Rect rect_of(const Region& region) const;
};

struct Layout {
    std::vector<PlacedArray> arrays;  ///< in the order of the outlines; empty if they do not fit
    picture::Rect card, card_title;   ///< round the shared arrays; empty if there are none
    bool is_table = false;            ///< inputs stand to the left of the output and above it
};

/// In pixels.
float title_size(const picture::Style& style);
float ruler_size(const picture::Style& style);

/// The first outline is the main output's, if there is an output.
Layout lay_out(std::span<const Outline> outlines, const LayoutNeeds& needs, const picture::Style& style,
               picture::Rect area);

}  // namespace gridlens::views::arrays
