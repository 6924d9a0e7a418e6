// Runs a job on the CPU, a warp at a time, with blocks in rank order.
#pragma once

#include "gpu/base/control.h"
#include "gpu/record/record.h"

namespace gridlens::sim {

/// The same job always gives the same record. Throws Unsupported, with the source line, for an instruction that the
/// simulator lacks; and, before allocating, for a job past a limit or too big for this computer's memory.
Record run(const Job& job, Control& control);

}  // namespace gridlens::sim
