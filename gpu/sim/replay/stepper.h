// Steps through the shown launch, by waves of blocks and by ticks.
#pragma once

#include "gpu/check/set_memory.h"
#include "gpu/record/moment.h"
#include "gpu/sim/replay/access_log.h"
#include "gpu/sim/replay/variables.h"

namespace gridlens::sim {

/// Cuts a wave's run into ticks: one warp, one source line. As a listener, it also gathers what block_state() needs.
class LineStepper final : public Debugger, public Listener {
public:
    /// Becomes the executor's debugger. The executor has DecodeMode::Debug.
    explicit LineStepper(Executor& executor) : executor_(executor) { executor.debugger = this; }

    /// Runs one tick of the wave in flight. False if there are no more.
    bool step(Control& control);

    /// The tick that has just run.
    const Tick& tick() const { return tick_; }
    /// `set` must have heard the same run.
    BlockState block_state(check::SetMemory& set) const;

    /// Is told of all that the ticks run, and cannot pause a warp. May be null.
    Debugger* follower = nullptr;

    bool pauses_at(const StopPoint& point, const OpContext& context) override;
    void leaving(const OpContext& context, bool exits) override;
    void shuffling(const Op& op, const OpContext& context) override;
    void accessed(const WarpPlace& warp, const WarpAccess& access) override;

private:
    /// Whether the point belongs to the next tick. If not, it becomes part of this one.
    bool ends_tick(const StopPoint& point, const OpContext& context);
    std::vector<LaneState> lanes() const;

    Executor& executor_;
    std::vector<Row<u32>> stop_points_;  ///< by slot and warp: how many the warp has passed
    std::vector<Row<u32>> lines_;        ///< by slot and warp: the last line that the warp ran

    Tick tick_;
    u32 slot_ = 0;
    const CallFrame* frame_ = nullptr;  ///< null until the tick has met a stop point
    u64 serial_ = 0;
    StatementRange statements_;
    std::vector<std::pair<u32, u32>> visited_;  ///< each stop point's statement, and the lanes that came to it
    std::array<AccessLog, warp_size> accesses_;
    u32 accessing_ = 0;
};

/// A run that stands at some Time, and can only go forward: by whole waves, or by ticks.
class WaveStepper {
public:
    /// With `only_wave`, the waves before that one are skipped. `job` must outlive the stepper.
    WaveStepper(const Job& job, const Snapshot& before, Order order, std::optional<u64> only_wave);

    Time time() const { return time_; }
    bool can_reach(Order order, Time time) const {
        return order == order_ && time >= time_ && only_wave_.value_or(time.wave) == time.wave;
    }
    /// Whether the current wave has begun, and has any blocks.
    bool in_flight() const { return in_flight_; }

    /// Whether the block at this position of the order has begun.
    bool has_begun(u64 position) const { return position < queue_.taken(); }

    void go_to_wave(u64 wave, Control& control);
    /// Runs one tick. False if the wave has no more. A wave without blocks has one tick, in which nothing runs.
    bool step(Control& control);
    /// Runs a wave that has not started, and lists its ticks.
    std::vector<Tick> ticks(u64 wave, Control& control);

    Memory memory;
    Executor by_wave, by_tick;  ///< whole waves run on the first, which is faster
    LineStepper lines;

private:
    bool halted() const { return by_wave.halted() || by_tick.halted(); }
    u64 first_block_of(u64 wave) const { return blocks_before(order_, wave, by_wave.shape().grid.count()); }

    Order order_;
    std::optional<u64> only_wave_;
    BlockQueue queue_;
    Time time_;
    bool in_flight_ = false;
};

}  // namespace gridlens::sim
