// Where the parts of the main picture go, and how each sheet is wrapped.
#pragma once

#include "app/picture/drawing.h"

namespace gridlens::picture {

/// The Threads view or the Memory view.
struct Pane {
    Rect area;      ///< the whole pane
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

}  // namespace gridlens::picture
