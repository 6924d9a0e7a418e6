// The view of blocks on SMs, as measured: on which SM each block of a run on a GPU found itself. It has no times.
#pragma once

#include "app/views/diagram.h"

namespace gridlens::views {

/// For a launch that a GPU ran, and did not refuse.
std::shared_ptr<const Diagram> make_placement_diagram(const run::Frame& frame, ViewCache& cache,
                                                      std::vector<ViewControl> controls);

}  // namespace gridlens::views
