// The loop that runs a warp's ops, and the ops that move lanes through the program: branches, calls and returns.
#pragma once

#include "gpu/base/control.h"
#include "gpu/sim/warp.h"

namespace gridlens::sim {

/// Runs the warp until it ends, waits at a barrier or yields in a loop. False if the debugger paused it.
bool run_warp(OpContext& context, Control& control);

}  // namespace gridlens::sim
