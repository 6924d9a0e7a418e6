// A run of the shown launch that stands at some Time, and can only go forward: by whole waves, or by ticks.
#pragma once

#include "gpu/sim/replay/line_stepper.h"

namespace gridlens::sim {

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
