// Finds the values that a reduction loads and passes between its threads, and that reach no result.
#pragma once

#include "gpu/sim/trackers/taint_tracker.h"

namespace gridlens::sim {

/// Sets `summary.lost_values`, from the first block of a launch that has no faults and writes far less than it reads.
void find_lost_values(const LaunchStart& start, LaunchSummary& summary, Control& control);

}  // namespace gridlens::sim
