// Folds the sheets of one or two panes alike, into square cells of one size.
#pragma once

#include <map>

#include "app/picture/stage_layout.h"

namespace gridlens::picture {

class FoldPlanner {
public:
    FoldPlanner(std::vector<FoldableSheet> sheets, const run::Frame& frame, const Focus& focus, const Style& style);

    struct Choice {
        std::array<FoldLevel, 2> levels;  ///< along x and y
        bool labelled = false;            ///< the threads are large enough for labels
        bool maps_below = false;          ///< and not to the right of the cells
        double scale = 0;                 ///< pixels a cell
        double score = 0;                 ///< higher for a better picture
    };

    /// The best way to fold each sheet into its room, which includes the room for its map.
    Choice choose(std::span<const Rect> rooms, double largest_cell);

    /// Gives the pane of the sheet with this number its cells and its map.
    void fold(Pane& pane, std::size_t sheet, std::span<const Rect> rooms, const Choice& choice);

private:
    /// The slots that stay in view along one axis. Lengths are in cells.
    struct FoldedAxis {
        std::vector<std::pair<u64, double>> starts;
        double length = 0;
    };

    const FoldedAxis& folded_axis(std::size_t sheet, int axis, FoldLevel level);
    double scale_in(std::span<const Rect> rooms, const Choice& choice);
    Choice choose(std::span<const Rect> rooms, double largest_cell, bool maps_below);
    /// Gives the map's part of the room, and leaves the rest.
    Rect cut_map(Rect& room, std::size_t sheet, bool below) const;
    /// The part of the room that is left for the cells.
    Rect cells_room(Rect room, std::size_t sheet, const Choice& choice) const;
    /// Whether the sheet is of threads whose blocks are folded within, and which are too small for labels.
    bool numbers_threads(std::size_t sheet, const Choice& choice) const;

    std::vector<FoldableSheet> sheets_;
    const run::Frame& frame_;
    const Style& style_;
    Pinned pinned_;
    std::map<std::tuple<std::size_t, int, int, int>, FoldedAxis> axes_;
};

}  // namespace gridlens::picture
