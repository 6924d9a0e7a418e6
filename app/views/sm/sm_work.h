// What the warps of a launch do, instruction by instruction. Blocks are run again in the simulator: as optimised code
// where there is some, and else as the -G code of the run.
#pragma once

#include "app/views/diagram.h"
#include "gpu/measure/warp_work.h"

namespace gridlens::views {

/// "optimised PTX instructions", or what is counted in their place.
std::string_view counted_code_text(bool optimised);

using measure::BlockPaths, measure::BlockWork;

std::shared_ptr<const BlockWork> block_work_of(const run::Frame& frame, ViewCache& cache, Control& control);

std::shared_ptr<const BlockPaths> block_paths_of(const run::Frame& frame, u32 block, ViewCache& cache,
                                                 Control& control);

}  // namespace gridlens::views
