// Cuts a wave's run into ticks: one warp, one source line.
#pragma once

#include "gpu/check/set_memory.h"
#include "gpu/record/moment.h"
#include "gpu/sim/replay/access_log.h"
#include "gpu/sim/replay/variables.h"

namespace gridlens::sim {

/// As a listener, the stepper also gathers what block_state() needs.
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

    bool pauses_at(const StopPoint& point, const OpContext& context) override;
    void accessed(const WarpPlace& warp, const WarpAccess& access) override;

private:
    std::vector<LaneState> lanes() const;

    Executor& executor_;
    std::vector<Row<u32>> lines_;  ///< by slot and warp: the last line that the warp ran

    Tick tick_;
    u32 slot_ = 0;
    const CallFrame* frame_ = nullptr;  ///< null until the tick has met a stop point
    u64 serial_ = 0;
    StatementRange statements_;
    std::vector<std::pair<u32, u32>> visited_;  ///< each stop point's statement, and the lanes that came to it
    std::array<AccessLog, warp_size> accesses_;
    u32 accessing_ = 0;
};

}  // namespace gridlens::sim
