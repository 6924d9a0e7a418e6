// Follows one thread through its block's run.
#pragma once

#include <memory>

#include "gpu/sim/replay/stepper.h"

namespace gridlens::sim {

/// Runs the wave of the job's shown launch that the thread is in, on `memory` as the blocks before it left it.
/// `first_block` is the rank of the wave's first block: the thread's own, unless an earlier one waits for it.
ThreadTrace trace_thread(const Job& job, Memory& memory, u64 first_block, u32 thread, Control& control);

class Tracer;

/// Follows one thread through the ticks of one wave, and gives its trace up to each Time that is asked for.
class TraceStepper {
public:
    /// With `skips`, the waves before `wave` are not run. `job` must outlive the stepper.
    TraceStepper(const Job& job, const Snapshot& before, Order order, u32 thread, u64 wave, bool skips,
                 Control& control);
    ~TraceStepper();

    /// Whether the thread's block ran in an earlier wave, which waited for it. The stepper is then of no use.
    bool is_too_late() const { return too_late_; }
    bool can_reach(u32 thread, Order order, Time time) const;
    ThreadTrace trace(Time time, Control& control);

private:
    WaveStepper stepper_;
    std::unique_ptr<Tracer> tracer_;
    Order order_;
    u32 thread_, position_;  ///< the thread's launch rank, and the place of its block in the order
    bool too_late_ = false;
};

}  // namespace gridlens::sim
