// What the warps of a launch do, instruction by instruction. Blocks are run again in the simulator: as optimised code
// where there is some, and else as the -G code of the run.
#pragma once

#include "app/views/diagram.h"
#include "gpu/model/warp_turns.h"

namespace gridlens::views {

/// "optimised PTX instructions", or what is counted in their place.
std::string_view counted_code_text(bool optimised);

struct BlockWork {
    std::vector<u32> ranks;   ///< of the blocks that were run: all of them, or some spread over the grid
    std::vector<u64> issued;  ///< for each of those, the instructions of its busiest warp
    bool optimised = false;

    /// That of the nearest block that was run; 1 if none was.
    double of(u32 rank) const;
};

std::shared_ptr<const BlockWork> block_work_of(const run::Frame& frame, ViewCache& cache, Control& control);

struct BlockPaths {
    std::shared_ptr<const model::WarpCode> code;
    std::vector<model::WarpPath> warps;  ///< as much of each as the model can issue; none if the block never ran
    bool optimised = false;
};

/// A load is far unless its warp has loaded all of its sectors before.
std::shared_ptr<const BlockPaths> block_paths_of(const run::Frame& frame, u32 block, ViewCache& cache,
                                                 Control& control);

}  // namespace gridlens::views
