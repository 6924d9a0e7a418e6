// From a sheet to pixels and back: the camera, and which cells merge.
#pragma once

#include "app/picture/geometry.h"
#include "app/picture/lattice.h"
#include "app/scene/state.h"

namespace gridlens::picture {

struct Lens {
    Rect viewport;
    double scale = 1;     ///< pixels a cell
    double x = 0, y = 0;  ///< the pixel of the sheet's top left corner

    /// From the first slot's corner to the last's, kept to a range that floats can draw.
    Rect rect_of(const Lattice& lattice, Slot first, Slot last) const;
    Rect rect_of(const Lattice& lattice, Slot slot) const { return rect_of(lattice, slot, slot); }
    Rect sheet_rect(const Lattice& lattice) const;
};

/// The scale at which the whole sheet is in view.
double fit_scale(const Lattice& lattice, const Rect& viewport);

/// Without a camera: the whole sheet, with cells of `largest` pixels at most. A camera is kept on the sheet.
Lens lens_of(const Lattice& lattice, const Rect& viewport, const std::optional<scene::Camera>& camera, double largest);

scene::Camera camera_of(const Lens& lens, const Lattice& lattice);

/// Nearer by `factor`, with what is at `anchor` staying there.
Lens zoomed(Lens lens, double factor, Point anchor);

/// With the slot in the middle, at this scale.
Lens centred(Lens lens, const Lattice& lattice, Slot slot, double scale);

/// The slot under a point, or the nearest where the point is between two cells of the sheet.
std::optional<Slot> slot_under(const Lens& lens, const Lattice& lattice, Point point);

/// A column or a row of the picture: slots `index` × merge onwards, on the whole pixels from `from` up to `to`.
struct Band {
    u64 index = 0;
    float from = 0, to = 0;
    bool operator==(const Band&) const = default;
};

/// What is in view. Every band has at least one pixel, so no cell can fall between pixels.
struct Bands {
    u64 merge = 1;  ///< a power of two: a square of this many slots a side shows as one cell
    std::vector<Band> columns, rows;
    bool operator==(const Bands&) const = default;
};

/// Cells merge until they are `smallest` pixels or more.
Bands bands_of(const Lens& lens, const Lattice& lattice, double smallest);

}  // namespace gridlens::picture
