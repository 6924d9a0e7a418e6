// Recognises a launch that repeats an earlier one: the same call, on memory with the same bytes in the same state. The
// simulator gives the same record for the same job, so such a launch need not run.
#pragma once

#include <list>
#include <unordered_set>

#include "gpu/capture/server/reach.h"

namespace gridlens::capture {

class Repeats {
public:
    /// Calls `run()`, which gives the launch its record, its facts, its kept job and its buffers' shapes. For a repeat,
    /// takes those from the earlier launch instead.
    void run_or_repeat(FinishedLaunch& launch, const std::function<void()>& run);

    /// Lets go of the launches that used an allocation which is freed.
    void forget(const Allocation& allocation);

private:
    struct Known {
        u64 call = 0;  ///< a hash of the kernel, the grid and the arguments
        Job job;       ///< as it was before it ran
        std::vector<std::vector<u64>> shapes;
        Record record;
        std::shared_ptr<LaunchFacts> facts;
        std::shared_ptr<const Job> kept;
        u64 own_bytes = 0;  ///< of memory, apart from whole versions of allocations
    };

    void make_room();

    std::unordered_set<u64> calls_;
    std::list<Known> known_;  ///< the latest first
    u64 differed_at_ = 0;     ///< where the memory of two launches last differed, and so is likely to again
};

}  // namespace gridlens::capture
