// Follows one thread through its block's run.
#pragma once

#include "gpu/base/control.h"
#include "gpu/record/trace.h"
#include "gpu/sim/memory.h"

namespace gridlens::sim {

/// Runs the wave of the job's shown launch that the thread is in, on `memory` as the blocks before it left it.
/// `first_block` is the rank of the wave's first block: the thread's own, unless an earlier one waits for it.
ThreadTrace trace_thread(const Job& job, Memory& memory, u64 first_block, u32 thread, Control& control);

}  // namespace gridlens::sim
