// The GPU's part of a running program's virtual time: the timeline's model, fed with each call as it is made.
// gpu/capture/standin/clocks.h has the host's part. Nothing that judges the program reads either.
#pragma once

#include "gpu/capture/format/protocol.h"
#include "gpu/compile/executable.h"
#include "gpu/measure/kernel_work.h"
#include "gpu/model/host_schedule.h"

namespace gridlens::capture {

class ProgramClock {
public:
    /// `program` gives the arrays, and may grow.
    ProgramClock(const model::host::Program& program, const model::GpuModel& gpu, const compile::Executable& executable,
                 Control& control);

    /// These two come before and after each request.
    void begin(const Request& request);
    Answer stamped(Answer answer);

    /// The work of the launch that is being served, if the program's clocks need it measured. The job still has the
    /// memory that the launch started from. Pass `is_measurable` only for a launch that ran to its end, of the user's
    /// own kernel.
    std::optional<model::KernelWork> note_launch(const Job& job, bool is_measurable);
    /// Takes each entry of the timeline.
    void add(const model::host::Call& call);

    /// Whether the program has looked at the time often enough to say how long something took.
    bool has_timed() const { return has_timed_; }

    Values serve(const UseClock& ask);

private:
    Control& control_;
    model::host::LiveSchedule schedule_;
    measure::WorkMeter meter_;
    std::optional<LaunchShape> launched_;  ///< by the present request
    u64 done_ = 0;                         ///< when the GPU has done what the present request asks
    u64 data_changes_ = 0;
    bool measures_ = false, has_timed_ = false;
};

}  // namespace gridlens::capture
