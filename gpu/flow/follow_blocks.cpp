#include "gpu/flow/follow_blocks.h"

#include "gpu/sim/launches.h"

namespace gridlens::flow {

std::vector<bool> buffers_written_before(const Job& job, std::span<const LaunchSummary> summaries, std::size_t launch) {
    std::vector<bool> written(job.buffers.size());
    for (const LaunchSummary& summary : summaries.first(summaries[launch].blocks_independent ? launch : launch + 1)) {
        for (std::size_t buffer = 0; buffer < summary.buffers.size(); ++buffer) {
            if (summary.buffers[buffer].written != 0) written[buffer] = true;
        }
    }
    return written;
}

bool may_wait_for_later_blocks(const Job& job, const Launch& launch, const LaunchSummary& summary) {
    // Only the simulator's summary counts the blocks that ran together.
    return summary.blocks_together > 1 ||
           (!summary.blocks_independent && ptx::sync_analysis_of(job.program, launch.entry).polls());
}

void follow_blocks(ValueTracker& tracker, const TrackedLaunch& launch, std::span<const u32> ranks, Control& control) {
    const Launch& shown = launch.job.launches[launch.launch];
    if (ranks.empty() || ranks.back() >= shown.shape.grid.count()) return;
    if (may_wait_for_later_blocks(launch.job, shown, launch.summary)) {
        // Blocks that wait for each other must run together, followed or not.
        tracker.follows = [ranks](u32 rank) { return std::ranges::binary_search(ranks, rank); };
        tracker.run(0, ranks.back() + u64{1}, control);
        return;
    }
    sim::Executor others(launch.job, shown, tracker.memory(), sim::fastest_mode());
    const bool alone = sim::blocks_run_alone(launch.summary);
    u64 next = 0;
    for (std::size_t at = 0; at < ranks.size(); next = ranks[at++] + u64{1}) {
        Control before(&control, {sim::fraction_of(at, ranks.size()), sim::fraction_of(at + 1, ranks.size())});
        if (!alone) run_blocks(others, next, ranks[at], before);
        Control own(&control);
        if (others.halted() || !tracker.run(ranks[at], ranks[at] + u64{1}, own)) return;
        before.set_progress(1);
    }
}

}  // namespace gridlens::flow
