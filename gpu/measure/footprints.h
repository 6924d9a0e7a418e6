// Exactly which bytes a launch reads and writes. A record tells only of whole elements, so the launch is run again.
#pragma once

#include "gpu/base/control.h"
#include "gpu/record/record.h"

namespace gridlens::measure {

/// The bytes of one array that a launch uses in one way.
struct UsedBytes {
    u32 array = 0;  ///< counting the job's buffers, and then the module's variables
    bool writes = false;
    bool atomic = false;    ///< or volatile
    bool rewrites = false;  ///< every store left the value that was already there
    ByteSet bytes;
};

/// For each launch of the job. None if that takes more than `most_accesses` warp-wide accesses, or if the simulator
/// cannot run the job.
std::optional<std::vector<std::vector<UsedBytes>>> used_bytes_of(const Job& job,
                                                                 std::span<const LaunchSummary> summaries,
                                                                 u64 most_accesses, Control& control);

}  // namespace gridlens::measure
