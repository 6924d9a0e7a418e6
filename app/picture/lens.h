// From a sheet to pixels and back: the camera, and which cells merge.
#pragma once

#include <memory>

#include "app/picture/geometry.h"
#include "app/picture/lattice.h"
#include "app/scene/state.h"

namespace gridlens::picture {

/// A column or a row of the picture: slots `index` × merge onwards, on the whole pixels from `from` up to `to`.
struct Band {
    u64 index = 0;
    float from = 0, to = 0;
    bool operator==(const Band&) const = default;
};

/// What is in view, by rising index. Every band has at least one pixel, so no cell can fall between pixels.
struct Bands {
    u64 merge = 1;  ///< a power of two: a square of this many slots a side shows as one cell
    std::vector<Band> columns, rows;
    bool operator==(const Bands&) const = default;
};

/// From lengths along one axis of a sheet, in cells, to pixels.
struct Projection {
    double origin = 0, scale = 1;

    double pixel(double length) const { return origin + length * scale; }
    double length(double at) const { return (at - origin) / scale; }
};

struct Lens {
    Rect viewport;
    double scale = 1;     ///< pixels a cell
    double x = 0, y = 0;  ///< the pixel of the sheet's top left corner
    /// Of a folded sheet, whose cells are placed one by one. Such a lens does not zoom or pan.
    std::shared_ptr<const Bands> placed;

    /// A sheet of tiny cells that would be a hairline is stretched across its length, about its middle.
    Projection across(const Lattice& lattice) const;
    Projection down(const Lattice& lattice) const;

    /// From the first slot's corner to the last's, kept to a range that floats can draw. A slot that is folded away
    /// has the rectangle of its fold.
    Rect rect_of(const Lattice& lattice, Slot first, Slot last) const;
    Rect rect_of(const Lattice& lattice, Slot slot) const { return rect_of(lattice, slot, slot); }
    Rect sheet_rect(const Lattice& lattice) const;
};

/// The pixels between two cells of this size.
float gutter_for(double cell);

/// The band of a cell that has `size` pixels from `from`, its gutter included.
Band band_within(u64 index, float from, float size, float gutter);

/// For cells that are placed one by one, the smallest with `cell` pixels. The viewport reaches `margin` past them.
Lens placed_lens(const Bands& bands, float cell, float margin);

/// The scale at which the whole sheet is in view.
double fit_scale(const Lattice& lattice, const Rect& viewport);

/// Without a camera: the whole sheet, with cells of `largest` pixels at most. A camera is kept on the sheet.
Lens lens_of(const Lattice& lattice, const Rect& viewport, const std::optional<scene::Camera>& camera, double largest);

scene::Camera camera_of(const Lens& lens, const Lattice& lattice);

/// Nearer by `factor`, with what is at `anchor` staying there.
Lens zoomed(const Lens& lens, double factor, Point anchor);

/// With the slot in the middle, at this scale.
Lens centred(const Lens& lens, const Lattice& lattice, Slot slot, double scale);

/// The slot under a point, or the nearest where the point is between two cells of the sheet. A fold has none.
std::optional<Slot> slot_under(const Lens& lens, const Lattice& lattice, Point point);

/// Cells merge until they are `smallest` pixels or more.
Bands bands_of(const Lens& lens, const Lattice& lattice, double smallest);

}  // namespace gridlens::picture
