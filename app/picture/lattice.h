// Where each thread or element lies on its sheet. Lengths are in cells.
//
// A sheet is slices, laid out like the words of a page; a slice is tiles; a tile is cells. For threads a tile is a
// block; for memory it is the whole slice. A cell's *id* is its tile's rank times the tile's size plus its rank in it.
#pragma once

#include <optional>
#include <vector>

#include "gpu/launch/launch.h"

namespace gridlens::picture {

/// Cells are numbered along an axis by *slot*. Each slice starts at a multiple of a power of two, so that merging
/// slots by powers of two never joins part of one slice to part of the next.
struct Axis {
    u64 cells = 1;  ///< in a slice
    u64 tile = 1;   ///< cells in a tile
    u64 slices = 1;
    double tile_gap = 0, slice_gap = 0;

    u64 stride() const;
    u64 slots() const { return (slices - 1) * stride() + cells; }
    double slice_length() const;
    double length() const { return static_cast<double>(slices) * (slice_length() + slice_gap) - slice_gap; }
    /// Where the slot's cell begins. It ends 1 later.
    double start(u64 slot) const;
    /// The last slot that begins at or before `position`; the first if none does.
    u64 slot_at(double position) const;
    bool operator==(const Axis&) const = default;
};

struct Slot {
    u64 x = 0, y = 0;
    bool operator==(const Slot&) const = default;
};

/// The free choices of a layout: how many tiles or slices go side by side, and the row length in a 1D block.
struct Wrapping {
    u32 wrap = 1, fold = 1;
    bool operator==(const Wrapping&) const = default;
};

struct Lattice {
    Axis x, y;
    u32 depth = 1;       ///< slices that a tile goes through
    u64 tile_cells = 1;  ///< a tile's last row may be short
    u64 tiles = 1;       ///< and so may the last row of tiles
    Wrapping wrapping;

    std::optional<u64> id_at(Slot slot) const;
    Slot slot_of(u64 id) const;
    u64 slice_at(Slot slot) const { return slot.y / y.stride() * x.slices + slot.x / x.stride(); }
    bool operator==(const Lattice&) const = default;
};

Lattice thread_lattice(const LaunchShape& shape, int dimensions, Wrapping wrapping);
std::vector<Wrapping> thread_wrappings(const LaunchShape& shape, int dimensions);

/// A buffer, and the indices around it that are to be drawn too.
struct MemoryExtent {
    std::vector<u64> shape;  ///< one size to lay it out flat
    u64 before = 0, after = 0;

    u64 count() const { return saturating_product(shape); }
};

struct MemoryLattice {
    Lattice lattice;
    u64 lead = 0;  ///< the id of element 0: `before`, rounded up to whole rows or slices
};

MemoryLattice memory_lattice(const MemoryExtent& extent, Wrapping wrapping);
std::vector<Wrapping> memory_wrappings(const MemoryExtent& extent);

}  // namespace gridlens::picture
