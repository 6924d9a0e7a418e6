#include "gpu/capture/server/program_clock.h"

#include <algorithm>

namespace gridlens::capture {
namespace {

/// A launch that ran on a GPU may have blocks that would take the simulator hours.
constexpr u64 most_measured_steps = u64{1} << 27;

}  // namespace

ProgramClock::ProgramClock(const model::host::Program& program, const model::GpuModel& gpu,
                           const compile::Executable& executable, Control& control)
    : control_(control),
      schedule_(program, gpu),
      meter_([&](const Job& job) { return executable.release_ptx(job.launches[0].entry, control); },
             most_measured_steps) {}

void ProgramClock::begin(const Request& request) {
    constexpr u64 latest = u64{1} << 62;  // the program may have overwritten its own time
    done_ = schedule_.advance_host(std::min(request.host_time, latest));
    launched_.reset();
}

Answer ProgramClock::stamped(Answer answer) {
    answer.host_time = schedule_.advance_host(0);
    answer.done_time = done_;
    return answer;
}

std::optional<model::KernelWork> ProgramClock::note_launch(const Job& job, bool is_measurable) {
    launched_ = job.launches[0].shape;
    return measures_ && is_measurable ? meter_.repeated_work_of(job, data_changes_, control_) : std::nullopt;
}

void ProgramClock::add(const model::host::Call& call) {
    data_changes_ += model::host::gives_new_data(call) ? 1 : 0;
    if (call.type != model::host::CallType::Launch || call.work || !launched_) {
        done_ = schedule_.add(call).done;
        return;
    }
    model::host::Call unmeasured = call;
    unmeasured.work = model::streaming_work(*launched_, call.amount);
    done_ = schedule_.add(unmeasured).done;
}

Values ProgramClock::serve(const UseClock& ask) {
    measures_ |= ask.is_fine;
    has_timed_ |= ask.has_interval;
    return {};
}

}  // namespace gridlens::capture
