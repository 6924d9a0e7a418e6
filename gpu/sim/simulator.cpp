#include "gpu/sim/simulator.h"

#include <fmt/format.h>

#include "gpu/sim/launches.h"

namespace gridlens::sim {

Record run(const Job& job, Control& control) {
    const std::size_t launches = job.launches.size();
    if (job.shown >= launches) throw BadInput(fmt::format("There is no launch {} to show.", job.shown + 1));
    check_limits(job);
    require_room_for(job, launches);

    Record record = {.sm_count = modelled_sms};
    JobState state(job);
    for (std::size_t launch = 0; launch < launches; ++launch) {
        const auto share = [launches](std::size_t done) {
            return static_cast<float>(done) / static_cast<float>(launches);
        };
        LaunchResult result = run_launch(job, launch, state, control, {share(launch), share(launch + 1)});
        record.launches.push_back(std::move(result.summary));
        if (launch != job.shown) continue;
        record.cells.threads = result.threads;
        record.cells.elements = std::move(result.elements);
        for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) {
            control.throw_if_cancelled();
            // A fill works its values out at each reading, so they are kept instead.
            if (!job.buffers[buffer].contents) state.memory.segments[buffer].complete();
            record.cells.values.push_back(state.memory.segments[buffer].snapshot());
            record.cells.set.push_back(state.touched[buffer].set);
        }
        for (Segment& variable : std::span(state.memory.segments).subspan(job.buffers.size())) {
            record.cells.variables.push_back(variable.snapshot());
        }
    }
    record.output = std::move(state.output);
    control.set_progress(1);
    return record;
}

}  // namespace gridlens::sim
