#include "app/picture/lattice.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gridlens::picture {
namespace {

constexpr double block_gap = 0.35;
constexpr double titled_gap = 0.95;  // with room for "block 12" above each
constexpr u64 most_titled_blocks = 64;

double real(u64 value) { return static_cast<double>(value); }

/// How many whole `step`s fit in `length`, but fewer than `limit`.
u64 steps_in(double length, double step, u64 limit) {
    return static_cast<u64>(std::clamp(std::floor(length / step), 0.0, real(limit - 1)));
}

void stack_slices(Lattice& lattice, u64 slices) {
    lattice.x.slices = std::clamp<u64>(lattice.wrapping.wrap, 1, slices);
    lattice.y.slices = ceil_div(slices, lattice.x.slices);
    const double size = std::max(lattice.x.slice_length(), lattice.y.slice_length());
    lattice.x.slice_gap = std::max(1.0, 0.07 * size);
    lattice.y.slice_gap = std::max(1.4, 0.16 * size);  // the slice's title goes here
}

/// Rows of every length up to 16, of each power of two below `most`, and of `most` itself.
std::vector<Wrapping> wrappings_up_to(u64 most, u32 fold = 1) {
    std::vector<Wrapping> result;
    for (u64 wrap = 1; wrap < most; wrap = wrap < 16 ? wrap + 1 : wrap * 2)
        result.push_back({static_cast<u32>(wrap), fold});
    result.push_back({static_cast<u32>(most), fold});
    return result;
}

}  // namespace

u64 Axis::stride() const { return std::bit_ceil(cells); }

double Axis::slice_length() const { return real(cells) + real((cells - 1) / tile) * tile_gap; }

double Axis::start(u64 slot) const {
    const u64 cell = slot % stride();
    return real(slot / stride()) * (slice_length() + slice_gap) + real(cell) + real(cell / tile) * tile_gap;
}

u64 Axis::slot_at(double position) const {
    const u64 slice = steps_in(position, slice_length() + slice_gap, slices);
    position -= real(slice) * (slice_length() + slice_gap);
    const u64 tiles = steps_in(position, real(tile) + tile_gap, cells / tile);
    position -= real(tiles) * (real(tile) + tile_gap);
    return slice * stride() + tiles * tile + steps_in(position, 1, tile);
}

std::optional<u64> Lattice::id_at(Slot slot) const {
    const u64 column = slot.x & (x.stride() - 1), row = slot.y & (y.stride() - 1);
    if (column >= x.cells || row >= y.cells || slot.x >= x.slots() || slot.y >= y.slots()) return std::nullopt;
    const u64 slice = slice_at(slot);
    const u64 tile = (slice / depth * (y.cells / y.tile) + row / y.tile) * (x.cells / x.tile) + column / x.tile;
    const u64 cell = (slice % depth * y.tile + row % y.tile) * x.tile + column % x.tile;
    if (tile >= tiles || cell >= tile_cells) return std::nullopt;
    return tile * tile_cells + cell;
}

Slot Lattice::slot_of(u64 id) const {
    const u64 tile = id / tile_cells, cell = id % tile_cells;
    const u64 across = x.cells / x.tile, down = y.cells / y.tile;
    const u64 slice = tile / across / down * depth + cell / x.tile / y.tile;
    return {slice % x.slices * x.stride() + tile % across * x.tile + cell % x.tile,
            slice / x.slices * y.stride() + tile / across % down * y.tile + cell / x.tile % y.tile};
}

Lattice thread_lattice(const LaunchShape& shape, int dimensions, Wrapping wrapping) {
    const auto [grid, block, shared] = shape;
    Lattice lattice = {.depth = block.z, .tile_cells = block.count(), .tiles = grid.count(), .wrapping = wrapping};
    if (dimensions == 1) {
        const u64 width = std::clamp(wrapping.fold, 1U, block.x), height = ceil_div(block.x, width);
        const u64 across = std::clamp(wrapping.wrap, 1U, grid.x);
        const bool titled = across > 1 && grid.x <= most_titled_blocks;
        lattice.x = {.cells = across * width, .tile = width, .tile_gap = block_gap};
        lattice.y = {
            .cells = ceil_div(grid.x, across) * height, .tile = height, .tile_gap = titled ? titled_gap : block_gap};
        return lattice;
    }
    lattice.x = {.cells = u64{grid.x} * block.x, .tile = block.x, .tile_gap = block_gap};
    lattice.y = {.cells = u64{grid.y} * block.y, .tile = block.y, .tile_gap = block_gap};
    stack_slices(lattice, u64{grid.z} * block.z);
    return lattice;
}

std::vector<Wrapping> thread_wrappings(const LaunchShape& shape, int dimensions) {
    if (dimensions > 1) return wrappings_up_to(u64{shape.grid.z} * shape.block.z);
    std::vector<Wrapping> result;
    for (const u32 fold : {32U, 16U, 8U}) {  // so that a warp is whole rows
        if (fold != 32 && fold >= shape.block.x) continue;
        std::ranges::copy(wrappings_up_to(shape.grid.x, std::min(fold, shape.block.x)), std::back_inserter(result));
    }
    // A few blocks in rows and columns would look like a 2D grid.
    constexpr u32 few_blocks = 16;
    if (shape.grid.x <= few_blocks)
        std::erase_if(result, [&](Wrapping wrapping) { return wrapping.wrap != 1 && wrapping.wrap != shape.grid.x; });
    return result;
}

MemoryLattice memory_lattice(const MemoryExtent& extent, Wrapping wrapping) {
    const std::size_t rank = extent.shape.size();
    const u64 columns = rank == 1 ? std::max(wrapping.wrap, 1U) : extent.shape.back();
    const u64 unit = rank < 3 ? columns : columns * extent.shape[rank - 2];  // a row, or a slice
    const u64 before = ceil_div(extent.before, unit);
    const u64 units = std::max<u64>(before + ceil_div(extent.count() + extent.after, unit), 1);
    const u64 rows = rank < 3 ? units : extent.shape[rank - 2];
    Lattice lattice = {.x = {.cells = columns, .tile = columns},
                       .y = {.cells = rows, .tile = rows},
                       .tile_cells = rows * columns,
                       .tiles = rank < 3 ? 1 : units,
                       .wrapping = wrapping};
    stack_slices(lattice, lattice.tiles);
    return {lattice, before * unit};
}

std::vector<Wrapping> memory_wrappings(const MemoryExtent& extent) {
    if (extent.shape.size() > 1) return wrappings_up_to(memory_lattice(extent, {}).lattice.tiles);
    const u64 total = std::max<u64>(extent.before + extent.count() + extent.after, 1);
    if (total <= 16) return {{static_cast<u32>(total), 1}};
    std::vector<Wrapping> result;
    for (u64 wrap = 8; wrap < 2 * total; wrap *= 2) result.push_back({static_cast<u32>(std::min(wrap, total)), 1});
    return result;
}

}  // namespace gridlens::picture
