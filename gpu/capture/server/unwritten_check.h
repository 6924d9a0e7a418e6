// Which of an allocation's bytes kernels have used over all its launches, and the verdict on the rest.
#pragma once

#include "gpu/capture/server/finding_log.h"
#include "gpu/capture/server/launch_log.h"
#include "gpu/capture/server/reach.h"
#include "gpu/findings/unwritten.h"
#include "gpu/model/host_races.h"

namespace gridlens::capture {

/// The latest launch that wrote an allocation, or else that read it. Untouched elements are judged and shown there.
struct LatestUse {
    std::size_t launch = 0, buffer = 0;
    bool writes = false;
    Buffer view;                            ///< the allocation's name, type and shape in that launch
    std::shared_ptr<const Job> job;         ///< null where launches are not kept
    std::shared_ptr<LaunchFacts> unjudged;  ///< the launch's, until judge_untouched() is called
    std::optional<findings::Untouched> untouched;

    /// Gives `untouched`, as things stood after the launch.
    const std::optional<findings::Untouched>& judge_untouched();
};

/// A copy or host code takes these bytes of a launch's output.
void note_copy_out(Allocation& allocation, u64 first, u64 bytes);
/// Host code that writes just what a launch has left is doing its share of the work, such as the last few elements.
void note_host_share(Allocation& allocation, std::span<const model::host::ByteRun> runs);

class UnwrittenCheck {
public:
    UnwrittenCheck(FindingLog& findings, LaunchLog& launches) : findings_(findings), launches_(launches) {}

    /// Makes the launch the one at which a buffer's untouched elements are judged, if it is the latest to matter.
    void note_launch(const FinishedLaunch& launch, std::size_t buffer);
    /// Call this at the allocation's free, or at the program's end.
    void judge(const Allocation& allocation);

private:
    FindingLog& findings_;
    LaunchLog& launches_;
    std::deque<std::weak_ptr<LatestUse>> deferred_;  ///< the uses that hold their launch's cells, oldest first
};

}  // namespace gridlens::capture
