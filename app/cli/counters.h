// What inspect --counters adds. Every block runs again in the simulator, whichever engine ran it first.
#pragma once

#include "app/run/outcome.h"
#include "gpu/capture/format/capture.h"
#include "gpu/measure/counters.h"

namespace gridlens::cli {

struct CountedRequests {
    measure::RunCounters counters;
    std::string text;  ///< a table for each launch
};

/// Both throw Unsupported for an instruction that the simulator lacks.
CountedRequests count_requests(const run::Outcome& outcome, Control& control);
CountedRequests count_requests(const capture::Capture& run, Control& control);

}  // namespace gridlens::cli
