#include "gpu/sim/replay/rerun.h"

#include "gpu/sim/launches.h"
#include "gpu/sim/replay/stepper.h"

namespace gridlens::sim {
namespace {

/// Passes on the events of some blocks. Blocks that wait for each other run together, wanted or not.
class BlockFilter final : public Listener {
public:
    /// `ranks` rise.
    BlockFilter(const Executor& executor, std::span<const u32> ranks, Listener& next)
        : executor_(executor), ranks_(ranks), next_(next) {}

    void block_begins(u32 slot) override {
        wanted_.resize(std::max<std::size_t>(wanted_.size(), slot + 1));
        wanted_[slot] = std::ranges::binary_search(ranks_, executor_.blocks()[slot].warps[0].place.block);
        if (wanted_[slot]) next_.block_begins(slot);
    }
    void warp_begins(const WarpPlace& warp) override {
        if (wanted_[warp.slot]) next_.warp_begins(warp);
    }
    void accessed(const WarpPlace& warp, const WarpAccess& access) override {
        if (wanted_[warp.slot]) next_.accessed(warp, access);
    }
    void block_synced(u32 slot) override {
        if (wanted_[slot]) next_.block_synced(slot);
    }
    void warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) override {
        if (wanted_[warp.slot]) next_.warp_ends(warp, lines, lanes);
    }

private:
    const Executor& executor_;
    std::span<const u32> ranks_;
    Listener& next_;
    std::vector<bool> wanted_;  ///< by slot
};

/// Runs the queue's blocks before position `end`, or until the observer has enough.
void observe(Executor& executor, BlockQueue& queue, u64 end, const Observer& observer, Control& control) {
    while (queue.taken() < end && !queue.empty() && !executor.halted() && !observer.has_enough()) {
        executor.start(queue, queue.taken() + 1);
        while (!observer.has_enough() && executor.next_warp()) executor.run_slice(control);
    }
}

}  // namespace

Rerun::Rerun(Job job, std::span<const LaunchSummary> summaries)
    : job_(job_as_run(std::move(job), summaries)), independent_(blocks_run_alone(summaries[job_.shown])) {}

void Rerun::all_launches(Observer& observer, Control& control) const {
    Memory memory(initial_memory(job_));
    for (std::size_t launch = 0; launch < job_.launches.size() && !observer.has_enough(); ++launch) {
        Executor executor(job_, job_.launches[launch], memory, fastest_mode());
        executor.listeners = {&observer};
        observer.launch_begins(launch, executor.arrays());
        BlockQueue queue(executor.shape());
        observe(executor, queue, executor.shape().grid.count(), observer, control);
    }
}

const Snapshot& Rerun::start(Control& control) {
    return start_ ? *start_ : start_.emplace(memory_before(job_, job_.shown, control));
}

u64 Rerun::blocks(std::span<const u32> ranks, Observer& observer, Control& control) {
    Memory memory(start(control));
    Executor executor(job_, job_.launches[job_.shown], memory, fastest_mode());
    observer.launch_begins(job_.shown, executor.arrays());
    BlockFilter filter(executor, ranks, observer);
    executor.listeners = {&filter};
    BlockQueue queue(executor.shape());
    for (const u32 block : ranks) {
        if (independent_) queue = BlockQueue(executor.shape(), {}, block);
        observe(executor, queue, block + 1, observer, control);
    }
    return executor.work();
}

void Rerun::wave(Order order, u64 wave, Observer& observer, Control& control) {
    WaveStepper stepper(job_, start(control), order, independent_ ? std::optional(wave) : std::nullopt);
    stepper.go_to_wave(wave, control);
    observer.launch_begins(job_.shown, stepper.by_tick.arrays());
    if (stepper.by_wave.halted()) return;
    stepper.by_tick.listeners = {&observer};
    for (u64 tick = 0; !observer.has_enough(); ++tick) {
        observer.tick_begins(tick);
        if (!stepper.step(control) || !stepper.in_flight()) return;
    }
}

}  // namespace gridlens::sim
