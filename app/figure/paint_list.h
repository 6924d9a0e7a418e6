// A drawing made ready to paint: each field of cells has become a few shapes of one colour each.
#pragma once

#include <cmath>

#include "app/picture/drawing.h"

namespace gridlens::figure {

/// Rectangles and lines that are painted in one go.
struct Batch {
    std::vector<picture::Rect> rects;
    std::vector<std::vector<picture::Point>> lines;
    picture::Colour fill, stroke;
    float radius = 0, line = 1;
    bool crisp = false;  ///< in a raster, the edges of its thin rectangles move to whole pixels
};

using PaintItem = std::variant<Batch, picture::Text, picture::ColourField, picture::Clip, picture::Unclip>;
using PaintList = std::vector<PaintItem>;

/// A paint list is in units that do not depend on the file's size, so that a larger file is the same picture.
struct PageSetup {
    float width = 0, height = 0;  ///< in units
    double zoom = 1;              ///< pixels a unit
    picture::Colour background;   ///< may be none

    u32 pixel_width() const { return static_cast<u32>(std::lround(width * zoom)); }
    u32 pixel_height() const { return static_cast<u32>(std::lround(height * zoom)); }
};

struct PaintOptions {
    bool vector = false;       ///< spend few points on each cell
    bool plain = false;        ///< cells are patches of colour, however large
    bool transparent = false;  ///< nothing is filled with the paper's colour
};

PaintList paint_list_of(const picture::Drawing& drawing, const picture::Theme& theme, PaintOptions options);

/// How many points the list's paths have, which is what the size of a vector file follows.
u64 point_count(const PaintList& list);

}  // namespace gridlens::figure
