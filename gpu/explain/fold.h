// Cuts a long explanation down to what fits a panel.
#pragma once

#include <vector>

#include "gpu/explain/explain.h"

namespace gridlens::explain {

struct TracedLine {
    Explanation explanation;
    u64 loop_run = 0;  ///< for a loop's check: a number shared by its tests from entering the loop to leaving it
};

/// Keeps the first two iterations of each loop and the last, and then the start and end of the whole. The first
/// out-of-bounds line and the check that stopped the thread always stay. An empty line marks a gap in the trace.
std::vector<Explanation> fold(const std::vector<TracedLine>& lines);

}  // namespace gridlens::explain
