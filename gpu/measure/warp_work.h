// What the warps of a launch do, instruction by instruction. Blocks are run again in the simulator to find that out.
#pragma once

#include "gpu/model/warp_schedule.h"
#include "gpu/record/record.h"
#include "gpu/sim/replay/rerun.h"

namespace gridlens::measure {

struct BlockWork {
    std::vector<u32> ranks;   ///< of the blocks that were run: all of them, or some spread over the grid
    std::vector<u64> issued;  ///< for each of those, the instructions of its busiest warp
    bool optimised = false;

    /// The instructions of the nearest block that was run; 1 if none was.
    double of(u32 rank) const;
};

struct BlockPaths {
    std::shared_ptr<const model::WarpCode> code;
    std::vector<model::WarpPath> warps;  ///< as much of each as the model can issue; none if the block never ran
    bool optimised = false;
};

/// How many blocks of the shown launch began. To measure a later one, an endless one would first have to run again.
u64 blocks_begun(const Job& job, const Record& record);

/// Measures the job's shown launch, on one thread at a time. Throws Unsupported for code that the simulator cannot run.
class WarpRerun {
public:
    /// `optimised` is the same source compiled without -G, or null to measure the job's own code.
    WarpRerun(const Job& job, const Record& record, const ptx::Module* optimised);

    /// Samples the first `blocks` blocks.
    BlockWork block_work(u64 blocks, Control& control);
    /// A load is far unless its warp has loaded all of its sectors before.
    BlockPaths block_paths(u32 block, Control& control);

private:
    std::shared_ptr<const model::WarpCode> code_;
    sim::Rerun rerun_;
    std::size_t buffers_;
    u32 block_warps_;
    bool optimised_;
};

}  // namespace gridlens::measure
