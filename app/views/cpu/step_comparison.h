// Where one ALU and the warps stand after the same number of steps, from replays of the launch.
#pragma once

#include "app/views/diagram.h"
#include "gpu/model/lockstep.h"

namespace gridlens::views {

struct StepProgress {
    std::optional<BlockState> state;  ///< after its latest step; none before the first
    u32 lane = 0;                     ///< the ALU's thread, in that warp
    u64 begun = 0, done = 0;          ///< threads of the launch
};

struct StepComparison {
    model::StepCounts total;
    u64 counted_blocks = 0;  ///< the rest are taken to be like these
    bool exact = true;       ///< all were counted
    u64 steps = 0;           ///< that each side has taken at the time cursor
    StepProgress alu, warps;
    /// Only for an exact count: the warps' steps before each wave, and then their total.
    std::shared_ptr<const std::vector<u64>> wave_starts;
};

/// The launch was neither refused nor stopped. Between two lines the warp in view is the one that ran last; at any
/// coarser stop it is that warp, or the selected thread's if it has finished, after its last line that does anything.
/// Throws Unsupported for blocks with too many steps to replay.
StepComparison compare_steps(const run::Frame& frame, ViewCache& cache, Control& control);

/// A line of the listing, without its indent.
std::string listed_line(const run::Outcome& outcome, u32 line);

}  // namespace gridlens::views
