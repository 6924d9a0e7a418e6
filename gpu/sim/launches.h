// Runs a job's launches from start to end, one after another.
#pragma once

#include "gpu/check/recorder.h"
#include "gpu/sim/machine.h"
#include "gpu/sim/options.h"

namespace gridlens::sim {

/// What one launch leaves for the next.
struct JobState {
    explicit JobState(const Job& job);

    Memory memory;
    std::vector<check::Touched> touched;
    std::string output;
};

struct LaunchResult {
    LaunchSummary summary;
    std::shared_ptr<const Store> threads;
    std::vector<std::shared_ptr<const Store>> elements;
};

/// The part of a Control's progress bar that one piece of work fills.
struct Progress {
    float from = 0, to = 1;
    std::function<void(LaunchResult)> offer;  ///< if set, takes what is done so far, as Options::on_partial does
};

/// Runs the blocks of ranks `first` up to `end`, unless the machine halts first. Each runs alone, unless it waits for
/// later ones. Returns `end`; or, if that block began beside an earlier one, the rank of the first in its wave.
u64 run_blocks(Machine& machine, u64 first, u64 end, Control& control);

/// Whether the fault says that the launch was cut short at the end of its thread's warp: see Launch::last_warp.
inline bool cuts_short(const Fault& fault) { return fault.halt == Halt::AllAlike || fault.halt == Halt::AlikeSoFar; }

/// Keeps thread cells only for the job's shown launch. A launch in which every thread repeats the same long work is cut
/// short; its no-progress fault then names the last warp that ran.
LaunchResult run_launch(const Job& job, std::size_t launch, JobState& state, Control& control, const Progress& progress,
                        const Options& options = {});

/// Throws Unsupported if running the first `launches` launches would need more memory than this computer has.
void require_room_for(const Job& job, std::size_t launches);

}  // namespace gridlens::sim
