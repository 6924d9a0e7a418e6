#include "app/views/arrays/array_shape.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace gridlens::views::arrays {

Region bounds_of(const Regions& regions) {
    Region all = regions.front();
    for (const auto& [top, left, bottom, right] : regions) {
        all = {std::min(all.top, top), std::min(all.left, left), std::max(all.bottom, bottom),
               std::max(all.right, right)};
    }
    return all;
}

ArrayShape ArrayShape::of(std::span<const u64> extents, bool of_pixels) {
    ArrayShape shape;
    const auto take_last = [&extents] {
        if (extents.empty()) return 1U;
        const u64 size = extents.back();
        extents = extents.first(extents.size() - 1);
        return static_cast<u32>(size);
    };
    if (of_pixels) shape.channels = take_last();
    shape.columns = take_last() * shape.channels;
    shape.rows = take_last();
    shape.slices = static_cast<u32>(saturating_product(extents));
    if (constexpr u32 most_slices = 256; shape.slices > most_slices) shape.rows *= std::exchange(shape.slices, 1);
    const double square = std::sqrt(static_cast<double>(shape.slices) * shape.rows / std::max(shape.columns, 1U));
    shape.across = std::max(std::min(static_cast<u32>(std::ceil(square)), shape.slices), 1U);
    return shape;
}

Cell ArrayShape::cell_of(u32 index) const {
    const u32 slice = index / columns / rows;
    return {slice / across * (rows + 1) + index / columns % rows, slice % across * (columns + 1) + index % columns};
}

std::optional<u32> ArrayShape::index_at(Cell cell) const {
    const u32 row = cell.row % (rows + 1), column = cell.column % (columns + 1);
    const u32 slice = cell.row / (rows + 1) * across + cell.column / (columns + 1);
    if (row == rows || column == columns || slice >= slices) return std::nullopt;
    return (slice * rows + row) * columns + column;
}

Regions ArrayShape::regions_of(std::span<const u32> indices) const {
    Regions regions;
    std::map<std::pair<u32, u32>, std::size_t> latest;  // by left and right: the region that a next row may extend
    for (std::size_t first = 0, end = 1; first < indices.size(); first = end++) {
        while (end < indices.size() && indices[end] == indices[end - 1] + 1 && indices[end] % columns != 0) ++end;
        const auto [row, left] = cell_of(indices[first]);
        const u32 right = left + static_cast<u32>(end - first);
        const auto [entry, is_new] = latest.try_emplace({left, right}, 0);
        if (!is_new && regions[entry->second].bottom == row) {
            ++regions[entry->second].bottom;
        } else {
            entry->second = regions.size();
            regions.push_back({row, left, row + 1, right});
        }
    }
    return regions;
}

Regions ArrayShape::whole() const {
    Regions regions;
    for (u32 slice = 0; slice < slices; ++slice) {
        const auto [top, left] = cell_of(slice * rows * columns);
        regions.push_back({top, left, top + rows, left + columns});
    }
    return regions;
}

}  // namespace gridlens::views::arrays
