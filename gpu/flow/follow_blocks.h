// What following one launch and following a chain of launches have in common.
#pragma once

#include "gpu/flow/value_tracker.h"

namespace gridlens::flow {

/// For TrackedLaunch::written_elsewhere, when only some blocks of this launch are followed.
std::vector<bool> buffers_written_before(const Job& job, std::span<const LaunchSummary> summaries, std::size_t launch);

/// Whether some blocks may have to run beside later ones, for which they wait.
bool may_wait_for_later_blocks(const Job& job, const Launch& launch, const LaunchSummary& summary);

/// Follows the blocks of these ranks, which rise. Unless blocks are independent, those before and between them run too.
void follow_blocks(ValueTracker& tracker, const TrackedLaunch& launch, std::span<const u32> ranks, Control& control);

}  // namespace gridlens::flow
