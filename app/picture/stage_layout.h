// Where the parts of the main picture go, and how each sheet is wrapped or folded.
#pragma once

#include "app/picture/drawing.h"
#include "app/picture/folding.h"

namespace gridlens::picture {

/// What a pane has when its cells are placed one by one, so that stretches of them can be left out.
struct Folding {
    FoldableSheet source;
    Rect map;                      ///< for the small map of the whole sheet, and its counts; may be empty
    bool numbers_threads = false;  ///< the blocks are folded within, and have room for threadIdx below and to the right

    // Only in the strip of a 1D launch, whose rows stand one above the other.
    bool in_strip = false;
    float left = 0;        ///< where the first column of any row begins
    float label_size = 0;  ///< 0 if the cells are too narrow for labels
    Rect ruler;            ///< for the blocks' numbers, or for the indices of cells that have no labels
    Rect arrows;           ///< between the threads and this row, if it is the one below them
};

/// The Threads view, or the view of one buffer.
struct Pane {
    Rect area;      ///< the whole pane
    Rect heading;   ///< "Threads", and what its labels are; may be empty
    Rect controls;  ///< left free for the window's buttons
    /// Null where there is nothing to draw: the threads of a refused launch.
    std::shared_ptr<const Sheet> sheet;
    Lens lens;
    Bands bands;
    std::optional<Folding> folding;
};

struct StageOptions {
    std::string title;  ///< above the rest, where two stages stand side by side
    bool call = true;   ///< the launch, as host code writes it
    bool threads = true, memory = true;
    /// Room for buttons in the headings, in pixels.
    float thread_controls = 0, memory_controls = 0, controls_height = 0;

    bool others = true;  ///< the launch's other buffers may be shown too
    /// What must not be folded away, if that is not the frame's own selection.
    std::optional<Focus> focus;
    FindTileChanges find_tile_changes;  ///< for a record in GL buffers; if empty, such a record is copied to the host
    /// These three hold a layout to that of another stage.
    std::optional<bool> beside;
    std::optional<float> share;
    std::optional<double> largest_cell;
};

struct Stage {
    std::string title;
    Rect title_area, call;
    std::optional<Pane> threads;
    std::optional<Pane> memory;  ///< the buffer that the state names, or else the one that the launch writes
    std::vector<Pane> others;    ///< the other buffers that the launch uses, if they all fit
    bool beside = false;         ///< the threads are to the left of the memory, and not above it
    float share = 0.5F;          ///< of the width or the height, that the threads have

    /// The panes that have sheets: the threads, the memory, and then the others.
    std::vector<const Pane*> panes() const;
};

/// A 1D launch is a strip, with its threads above their elements. Otherwise the panes go one above the other or side by
/// side, whichever gives larger cells. A sheet whose cells would be too small to label is folded if it is regular
/// enough, unless it has a camera. Only a folded sheet's layout depends on the time and the selection.
Stage lay_out_stage(const run::Frame& frame, Rect area, const Style& style, const StageOptions& options = {});

/// Two stages for comparison, each titled with how it differs. They are arranged alike, with cells of one size unless
/// one sheet is so much larger that the other would become a speck.
std::array<Stage, 2> lay_out_pair(const std::array<const run::Frame*, 2>& frames, const std::array<Rect, 2>& areas,
                                  const Style& style, const StageOptions& options = {});

/// The buffers that the launch touches, and the shown one: first those that it only reads. Only the shown one if the
/// state names it.
std::vector<std::size_t> buffers_to_show(const run::Frame& frame);

}  // namespace gridlens::picture
