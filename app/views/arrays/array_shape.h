// Where an array's elements lie in its picture, in rows and columns of cells.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::views::arrays {

struct Cell {
    u32 row = 0, column = 0;
    bool operator==(const Cell&) const = default;
};

/// The rows from `top` up to `bottom`, and the columns from `left` up to `right`.
struct Region {
    u32 top = 0, left = 0, bottom = 0, right = 0;
    bool operator==(const Region&) const = default;
};
using Regions = std::vector<Region>;

/// The smallest region that holds them all. There is at least one.
Region bounds_of(const Regions& regions);

/// The slices of a 3D array stand in rows of `across`, with an empty cell between two of them. Hundreds of slices
/// are one matrix, with the rows of each below those of the one before.
struct ArrayShape {
    u32 slices = 1, rows = 1, columns = 1, across = 1;
    u32 channels = 1;  ///< so many neighbouring columns are one pixel, and share the width of one cell

    /// `extents` read like a C array's. With `of_pixels`, the last is the number of a pixel's channels.
    static ArrayShape of(std::span<const u64> extents, bool of_pixels = false);

    u32 height() const { return static_cast<u32>(ceil_div(slices, across)) * (rows + 1) - 1; }
    u32 width() const { return across * (columns + 1) - 1; }
    bool is_row() const { return slices == 1 && rows == 1; }

    Cell cell_of(u32 index) const;
    /// None between slices.
    std::optional<u32> index_at(Cell cell) const;

    /// Regions that do not overlap, and that cover exactly these elements. The indices rise.
    Regions regions_of(std::span<const u32> indices) const;
    /// A region for each slice.
    Regions whole() const;

    bool operator==(const ArrayShape&) const = default;
};

}  // namespace gridlens::views::arrays
