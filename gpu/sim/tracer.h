// Follows one thread through its block's run.
#pragma once

#include "gpu/core/control.h"
#include "gpu/record/trace.h"
#include "gpu/sim/memory.h"

namespace gridlens::sim {

/// Runs the thread's block of the job's shown launch, on `memory` as the blocks before it left it.
ThreadTrace trace_thread(const Job& job, Memory& memory, u32 thread, Control& control);

}  // namespace gridlens::sim
