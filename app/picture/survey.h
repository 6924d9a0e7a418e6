// Which stretches of a sheet are like their neighbours, as read from the record.
//
// A survey sees a sheet as a box of cells along x, y and z, cut into tiles of one size: for threads, the blocks. Two
// cells are alike if they end the launch in the same state, and both or neither are shared by several blocks.
#pragma once

#include <array>
#include <functional>

#include "app/picture/sheet.h"

namespace gridlens::picture {

/// For each axis, the tiles in which some cell is unlike its counterpart in the tile before, in rising order.
using TileChanges = std::array<std::vector<u64>, 3>;

/// A sheet with more changes than this along one axis is too irregular to fold.
inline constexpr std::size_t most_tile_changes = 15;

/// The sheet's slices must all lie side by side. Gives nothing where an axis has more than most_tile_changes.
using FindTileChanges = std::function<std::optional<TileChanges>(const std::shared_ptr<const Sheet>&, Dim3 tile)>;

/// A FindTileChanges for the CPU. It copies a record that is not on the host.
std::optional<TileChanges> find_tile_changes(const std::shared_ptr<const Sheet>& sheet, Dim3 tile);

/// One axis, as runs of tiles that are alike. The last tile is always a run of its own.
struct AxisSurvey {
    u64 cells = 1, tile = 1;
    std::vector<u64> run_starts;  ///< the first tile of each run
    /// For each run, a hash for each position in its tiles. It covers all the cells there, across the other two axes.
    std::vector<std::vector<u64>> hashes;

    /// Two positions along the axis are alike if their hashes are equal.
    u64 hash_at(u64 position) const;
};

/// A rectangle of the first slice, in cells, whose worst state is masked or a fault.
struct MarkedArea {
    u64 left = 0, top = 0, right = 0, bottom = 0;
    CellState state = CellState::Masked;
};

struct Survey {
    std::array<AxisSurvey, 3> axes;
    std::vector<MarkedArea> marked;  ///< the worst last
};

/// The sheet must be at the launch's end, with its slices side by side. Null if it is too irregular to fold. A sheet
/// that is known to be `uniform` is not read. `on_gpu`, which may be empty, is used for a record in GL buffers.
/// Each thread remembers its latest surveys, so a picture can be laid out again and again at no cost.
std::shared_ptr<const Survey> survey_of(Sheet sheet, Dim3 tile, bool uniform, const FindTileChanges& on_gpu);

}  // namespace gridlens::picture
