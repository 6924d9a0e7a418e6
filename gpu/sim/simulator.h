// Runs a job on the CPU, a warp at a time, with blocks in rank order.
#pragma once

#include <chrono>
#include <functional>

#include "gpu/base/control.h"
#include "gpu/record/record.h"

namespace gridlens::sim {

enum class Paths : u8 {
    Plain,     ///< every instruction as it is written and every lane by itself, on one thread: the reference
    Baseline,  ///< the fast paths, with only the instructions that every processor of its family has
    Fastest,   ///< the fast paths, with this processor's vector instructions
};

/// What a run did on several threads.
struct ParallelCounts {
    u64 blocks = 0;    ///< blocks that ran in parallel, in launches that did not start again
    u64 restarts = 0;  ///< launches that had to start again on one thread
};

/// How the simulator goes about a job. Only `lost_values` changes the record.
struct Options {
    u32 threads = 0;  ///< the most threads that run blocks; 0 for one on each free core
    Paths paths = Paths::Fastest;
    /// A thread takes about this many ops at a time. A launch with less than twice as many runs on one thread.
    u64 chunk_ops = u64{1} << 17;
    ParallelCounts* parallel_counts = nullptr;
    /// False spares the search for LaunchSummary::lost_values, which runs a reduction's first block again, and slowly.
    bool lost_values = true;

    /// Called on the caller's thread, between two blocks of the shown launch, with what the finished blocks have left.
    /// The other blocks' threads are NotRun. The launch's summary has only its counts of threads, lines and written
    /// elements, and those of later launches are empty. Calls come no more often than `partial_every`, and take at most
    /// a tenth of the run.
    std::function<void(Record)> on_partial;
    std::chrono::milliseconds partial_every{500};
};

/// The same job always gives the same record. Throws Unsupported, with the source line, for an instruction that the
/// simulator lacks; and, before allocating, for a job past a limit or too big for this computer's memory.
Record run(const Job& job, Control& control, const Options& options = {});

}  // namespace gridlens::sim
