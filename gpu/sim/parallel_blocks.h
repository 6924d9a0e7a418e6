// Runs the rest of a launch on several threads, in the hope that its blocks are independent.
//
// The threads share the arrays' values, and each checks its own blocks. If no element that one block writes is touched
// by another, no block can have seen whether another had run, so the record is that of rank order. Otherwise the checks
// find that out, and all that the threads did is thrown away.
#pragma once

#include <atomic>
#include <chrono>

#include "gpu/check/recorder.h"
#include "gpu/sim/executor.h"

namespace gridlens::sim {

class ParallelBlocks {
public:
    /// `executor` has run the blocks below `first`, for `recorder`, which can_be_absorbed(). A worker takes about
    /// `chunk_ops` of work at a time.
    ParallelBlocks(Executor& executor, const Launch& launch, check::Recorder& recorder, u64 first, u32 threads,
                   u64 chunk_ops);

    /// Runs blocks until there are no more, or until just after `pause_at`. The recorder then has exactly the blocks
    /// below finished(). False if the launch must start again on one thread.
    bool run(Control& control, std::chrono::steady_clock::time_point pause_at);
    u64 finished() const { return finished_; }

private:
    struct Worker {
        std::unique_ptr<Executor> executor;
        std::unique_ptr<check::Recorder> recorder;
        u64 block_ops = 1;  ///< the mean of the latest chunk
    };

    /// False if the launch must start again.
    bool run_chunk(Worker& worker, Control& control);

    Executor& executor_;
    const Launch& launch_;
    check::Recorder& recorder_;
    u64 blocks_, chunk_ops_;
    std::vector<Worker> workers_;
    std::atomic<u64> next_, finished_;
};

}  // namespace gridlens::sim
