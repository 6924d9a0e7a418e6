// The main picture: the launch, its threads, a buffer, and the links between them.
#pragma once

#include "app/picture/drawing.h"

namespace gridlens::picture {

/// The Threads view or the Memory view.
struct Pane {
    Rect area;      ///< all of it
    Rect heading;   ///< "Threads", and what its labels are
    Rect controls;  ///< left free for the window's buttons
    /// Null where there is nothing to draw: the threads of a refused launch.
    std::shared_ptr<const Sheet> sheet;
    Lens lens;
    Bands bands;
};

struct StageOptions {
    std::string title;  ///< above the rest, where two stages stand side by side
    bool call = true;   ///< the launch, as host code writes it
    bool threads = true, memory = true;
    /// Room for buttons in the headings, in pixels.
    float thread_controls = 0, memory_controls = 0, controls_height = 0;
};

struct Stage {
    std::string title;
    Rect title_area, call;
    std::optional<Pane> threads, memory;
};

/// The panes go one above the other or side by side, whichever gives larger cells. The layout depends on the run, the
/// buffer and the cameras, and never on the time or the selection.
Stage lay_out_stage(const run::Frame& frame, Rect area, const Style& style, const StageOptions& options = {});

void draw_stage(Drawing& drawing, const Stage& stage, const run::Frame& frame, const Style& style);

/// The thread or element under a point. Among merged cells, the one whose state is shown.
std::optional<scene::Selection> pick(const Stage& stage, Point point);

/// The id of the cell that stands for the selection in a pane: itself, or the first that it is linked to.
std::optional<u64> focused_id(const Pane& pane, const run::Frame& frame);

/// The size of a cell, in pixels, that a small sheet is not blown up beyond.
double largest_cell(const Style& style);

}  // namespace gridlens::picture
