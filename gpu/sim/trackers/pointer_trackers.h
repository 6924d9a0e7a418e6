// Checks and causes that ask where an address came from. Each runs one block again, and only where it can apply.
#pragma once

#include "gpu/sim/trackers/taint_tracker.h"

namespace gridlens::sim {

/// Adds a shared-overlap if one function uses two extern __shared__ arrays, and the first block reads through one what
/// it had stored there and the other has overwritten.
void find_shared_overlap(const LaunchStart& start, LaunchSummary& summary, Control& control);

/// Sets Evidence::overflow in the out-of-bounds faults whose example has such an index.
void find_overflows(const LaunchStart& start, LaunchSummary& summary, Control& control);

/// Sets Evidence::spelling in the faults of each buffer that several parameters point into.
void find_spellings(const LaunchStart& start, LaunchSummary& summary, Control& control);

}  // namespace gridlens::sim
