// Runs a job's launches from start to end, one after another.
#pragma once

#include "gpu/check/recorder.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/simulator.h"

namespace gridlens::sim {

/// What one launch leaves for the next.
struct JobState {
    explicit JobState(const Job& job);

    Memory memory;
    std::vector<check::BufferUse> touched;
    std::string output;
};

/// Runs the blocks of ranks `first` up to `end`, unless the executor halts first. Each runs alone, unless it waits for
/// later ones. Returns `end`; or, if that block began beside an earlier one, the rank of the first in its wave.
u64 run_blocks(Executor& executor, u64 first, u64 end, Control& control);

/// The launch, for running it again: a refused one has no blocks, and one that was cut short stops at the same place.
Launch launch_as_run(Launch launch, const LaunchSummary& summary);

/// The job with launch_as_run() for each of its launches.
Job job_as_run(Job job, std::span<const LaunchSummary> summaries);

/// The memory that a launch of a job_as_run() starts from.
Snapshot memory_before(const Job& job, std::size_t launch, Control& control);

/// Whether each block of a launch that has run gives the same result when it runs again without the others.
bool blocks_run_alone(const LaunchSummary& summary);

/// Takes what the finished blocks have left, as Options::on_partial does.
using PartialSink = std::function<void(check::RecordedLaunch)>;

/// Runs one launch with every check. Thread cells are kept only for the job's shown launch. A launch in which every
/// thread repeats the same long work is cut short; its no-progress fault then names the last warp that ran.
check::RecordedLaunch run_launch(const Job& job, std::size_t launch, JobState& state, Control& control,
                                 const Options& options = {}, const PartialSink& on_partial = {});

/// Throws Unsupported if running the first `launches` launches would need more memory than this computer has.
void require_room_for(const Job& job, std::size_t launches);

}  // namespace gridlens::sim
