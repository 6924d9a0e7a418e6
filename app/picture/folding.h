// Which cells stay in view along one axis of a folded sheet. Whatever is left out repeats what stands before it.
#pragma once

#include <limits>

#include "app/picture/survey.h"

namespace gridlens::picture {

/// How much stays in view beyond the least that shows every kind of cell.
struct FoldLevel {
    static constexpr int all = std::numeric_limits<int>::max() / 2;

    /// 0 keeps the first tile of each run and the last of all; 1 also the second tile; 2 also the last of each run.
    /// Each level above those adds a tile at both ends of the axis.
    int tiles = 0;
    /// Within a tile, 0 keeps the ends of each run of alike cells, and each level above it adds one or two cells.
    int cells = 0;
};

/// One sheet along one axis. Positions are indices, so those before a buffer are negative.
struct Track {
    const AxisSurvey* axis = nullptr;
    i64 lead = 0;             ///< the survey's position of index 0, which is a multiple of its tile
    i64 first = 0, end = 0;   ///< the indices that have cells
    std::vector<i64> pinned;  ///< these stay in view

    i64 tile() const { return static_cast<i64>(axis->tile); }
};

/// The tiles that stay in view where these tracks share their tiles, in rising order.
std::vector<i64> kept_tiles(std::span<const Track> tracks, int level);

/// The indices that stay in view in one tile, in rising order. The tracks must have tiles of one size.
std::vector<i64> kept_cells(std::span<const Track> tracks, i64 tile, int level);

/// The threads, by launch rank, and the elements that must not be folded away.
struct Pinned {
    std::vector<u64> threads;
    std::vector<std::pair<std::size_t, i64>> elements;  ///< each is a buffer and a flat index
};

/// What is selected, which always stays in view, and what it is linked to, which stays if there is room.
struct Focus {
    Pinned selected, linked;
};

Focus focus_of(const run::Frame& frame);

/// The focus, with each finding's example and the threads that have just run. `generous` adds the focus's links, the
/// borders between active and idle lanes, and those of warps where warps are coloured. The focus may be an earlier
/// frame's.
Pinned pinned_in(const run::Frame& frame, const Focus& focus, bool generous);

/// A sheet as folding sees it: with its slices side by side, and as one row if it has one dimension.
struct FoldableSheet {
    std::optional<std::size_t> buffer;
    MemoryLattice lattice;
    std::shared_ptr<const Survey> survey;
    MemoryExtent extent;  ///< of a buffer

    /// The sheet along x, y or z, with those of `pinned` that it has.
    Track track(int axis, const Pinned& pinned) const;
    /// The lattice's slot along x, for an index along x and one along z; and that along y.
    u64 column_slot(i64 x, i64 z = 0) const;
    u64 row_slot(i64 y) const;
    Sheet sheet_in(const run::Frame& frame) const;

    /// The survey's position of index 0 along each axis.
    std::array<i64, 3> leads{};
};

/// Each gives nothing if the sheet is too irregular to fold, as it also is while many blocks run in a shuffled order.
/// `on_gpu` is as for survey_of().
std::optional<FoldableSheet> foldable_threads(const run::Frame& frame, const FindTileChanges& on_gpu);
std::optional<FoldableSheet> foldable_memory(const run::Frame& frame, std::size_t buffer, Dim3 tile,
                                             const FindTileChanges& on_gpu);

}  // namespace gridlens::picture
