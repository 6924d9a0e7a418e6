#include "gpu/sim/replay/rerun.h"

#include "gpu/sim/launches.h"
#include "gpu/sim/replay/ticker.h"

namespace gridlens::sim {
namespace {

/// Passes on the events of some blocks. Blocks that wait for each other run together, wanted or not.
class BlockFilter final : public Listener {
public:
    /// `ranks` rise.
    BlockFilter(const Machine& machine, std::span<const u32> ranks, Listener& next)
        : machine_(machine), ranks_(ranks), next_(next) {}

    void block_begins(u32 slot) override {
        wanted_.resize(std::max<std::size_t>(wanted_.size(), slot + 1));
        wanted_[slot] = std::ranges::binary_search(ranks_, machine_.blocks()[slot].warps[0].place.block);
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
    const Machine& machine_;
    std::span<const u32> ranks_;
    Listener& next_;
    std::vector<bool> wanted_;  ///< by slot
};

/// Runs the queue's blocks before position `end`, or until the observer has enough.
void observe(Machine& machine, BlockQueue& queue, u64 end, const Observer& observer, Control& control) {
    while (queue.taken() < end && !queue.empty() && !machine.halted() && !observer.has_enough()) {
        machine.start(queue, queue.taken() + 1);
        while (!observer.has_enough() && machine.next_turn()) {
            control.throw_if_cancelled();
            machine.run_turn(control);
        }
    }
}

}  // namespace

Rerun::Rerun(Job job, std::span<const LaunchSummary> summaries) : job_(std::move(job)) {
    for (std::size_t launch = 0; launch < job_.launches.size(); ++launch) {
        if (summaries[launch].refusal) job_.launches[launch].shape = {.grid = {0, 0, 0}};
        for (const Fault& fault : summaries[launch].faults) {
            if (cuts_short(fault)) job_.launches[launch].last_warp = fault.thread;
            const bool stops = fault.kind == FindingKind::NoProgress || fault.kind == FindingKind::StackOverflow;
            if (launch == job_.shown && stops) independent_ = false;
        }
    }
    independent_ &= summaries[job_.shown].blocks_independent;
}

void Rerun::all_launches(Observer& observer, Control& control) const {
    Memory memory(initial_memory(job_));
    for (std::size_t launch = 0; launch < job_.launches.size() && !observer.has_enough(); ++launch) {
        Machine machine(job_, job_.launches[launch], memory, fastest_detail());
        machine.listeners = {&observer};
        observer.launch_begins(launch, machine.arrays());
        BlockQueue queue(machine.shape());
        observe(machine, queue, machine.shape().grid.count(), observer, control);
    }
}

const Snapshot& Rerun::start(Control& control) {
    if (start_) return *start_;
    if (job_.shown != 0) require_room_for(job_, job_.shown);
    Memory memory(initial_memory(job_));
    for (const Launch& earlier : std::span(job_.launches).first(job_.shown)) {
        Machine machine(job_, earlier, memory, fastest_detail());
        run_blocks(machine, 0, earlier.shape.grid.count(), control);
    }
    return start_.emplace(memory.snapshot());
}

u64 Rerun::blocks(std::span<const u32> ranks, Observer& observer, Control& control) {
    Memory memory(start(control));
    Machine machine(job_, job_.launches[job_.shown], memory, fastest_detail());
    observer.launch_begins(job_.shown, machine.arrays());
    BlockFilter filter(machine, ranks, observer);
    machine.listeners = {&filter};
    BlockQueue queue(machine.shape());
    for (const u32 block : ranks) {
        if (independent_) queue = BlockQueue(machine.shape(), {}, block);
        observe(machine, queue, block + 1, observer, control);
    }
    return machine.work();
}

void Rerun::wave(Order order, u64 wave, Observer& observer, Control& control) {
    const Launch& launch = job_.launches[job_.shown];
    const u64 count = launch.shape.grid.count();
    BlockQueue queue(launch.shape, order, independent_ ? blocks_before(order, wave, count) : 0);
    if (independent_) queue.cut_at(blocks_before(order, wave + 1, count));
    const auto start_wave = [&](Machine& machine, u64 number) {
        machine.start(queue, blocks_before(order, number + 1, count));
    };
    Memory memory(start(control));
    Machine plain(job_, launch, memory, fastest_detail()), watched(job_, launch, memory, Detail::Watched);
    for (u64 earlier = 0; !independent_ && earlier < wave && !plain.halted(); ++earlier) {
        start_wave(plain, earlier);
        plain.finish(control);
    }
    observer.launch_begins(job_.shown, watched.arrays());
    if (plain.halted()) return;
    Ticker ticker(watched);
    watched.listeners = {&observer};
    start_wave(watched, wave);
    for (u64 tick = 0; !observer.has_enough(); ++tick) {
        observer.tick_begins(tick);
        if (!ticker.step(control)) return;
    }
}

}  // namespace gridlens::sim
