// Exactly which bytes a launch reads and writes. A record tells only of whole elements, so the launch is run again.
#pragma once

#include "gpu/base/control.h"
#include "gpu/model/host_program.h"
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

/// The threads of all launches that are run again for the host's timeline.
inline constexpr u64 most_rerun_threads = u64{1} << 23;

/// For each launch of the job, the bytes of its buffers that it uses; `Use::array` is the number of a buffer. None if
/// the simulator cannot find that out soon.
std::optional<std::vector<std::vector<model::host::Use>>> exact_uses(const Job& job,
                                                                     std::span<const LaunchSummary> summaries,
                                                                     Control& control);

/// The uses that a record alone shows: whole buffers, with no byte sure where the launch uses only a part.
std::vector<model::host::Use> summarised_uses(const Job& job, const LaunchSummary& launch);

}  // namespace gridlens::measure
