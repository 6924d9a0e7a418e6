// Counts a run's memory requests by running it again in the simulator, whichever engine ran it first.
#pragma once

#include "app/run/outcome.h"
#include "gpu/capture/format/capture.h"
#include "gpu/measure/counters.h"

namespace gridlens::run {

/// Both count every block, and throw Unsupported for an instruction that the simulator lacks.
measure::RunCounters count_requests(const Outcome& outcome, Control& control);
measure::RunCounters count_requests(const capture::Capture& run, Control& control);

}  // namespace gridlens::run
