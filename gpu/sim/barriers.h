// Where threads wait for each other: a block's barriers, and a warp's collectives, such as shuffles and votes.
#pragma once

#include "gpu/sim/warp.h"

namespace gridlens::sim {

/// Opens the barriers at which all the threads that they wait for have arrived, and reports those that diverge.
void open_barriers(Executor& executor, Block& block);

/// Puts the running lanes' values into the warp's Collective.
void join_collective(const Op& op, OpContext& context);
/// Runs the collectives whose members have all arrived, and lets those lanes go on.
/// False if none could run.
bool run_collectives(OpContext& context);

}  // namespace gridlens::sim
