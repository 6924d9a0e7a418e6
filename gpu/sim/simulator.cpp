#include "gpu/sim/simulator.h"

#include <fmt/format.h>

#include "gpu/base/system.h"
#include "gpu/sim/launches.h"
#include "gpu/sim/trackers/lost_values.h"
#include "gpu/sim/trackers/pointer_trackers.h"
#include "gpu/sim/trackers/unset_launches.h"

namespace gridlens::sim {

Record run(const Job& job, Control& control, const Options& options) {
    const std::size_t launches = job.launches.size();
    if (job.shown >= launches) throw BadInput(fmt::format("There is no launch {} to show.", job.shown + 1));
    check_limits(job);
    require_room_for(job, launches);

    Record record = {.sm_count = modelled_sms};
    JobState state(job);
    UnsetLaunches unset(job);
    const auto offer = [&](check::RecordedLaunch so_far) {
        Record partial = record;
        partial.launches.push_back(std::move(so_far.summary));
        partial.launches.resize(launches, {.buffers = std::vector<BufferSummary>(job.buffers.size())});
        partial.cells = {std::move(so_far.threads), std::move(so_far.elements)};
        for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer)
            partial.cells.values.push_back(state.memory.segments[buffer].copy());
        partial.all_checked = false;
        options.on_partial(std::move(partial));
    };
    // The caller may hold one partial record while the next is made.
    const bool offers = options.on_partial && has_room(saturating_mul(record_bytes(job), 3));
    for (std::size_t launch = 0; launch < launches; ++launch) {
        Control part(&control, {fraction_of(launch, launches), fraction_of(launch + 1, launches)});
        const Snapshot memory = state.memory.snapshot();
        const check::SetsByArray sets = check::sets_of(state.touched);
        check::RecordedLaunch result =
            run_launch(job, launch, state, part, options, offers && launch == job.shown ? PartialSink(offer) : nullptr);
        if (!result.summary.refusal) {
            const LaunchStart start = {job, launch_as_run(job.launches[launch], result.summary), memory, sets};
            unset.follow(start, launch, result.summary, state.touched, control);
            find_shared_overlap(start, result.summary, control);
            find_overflows(start, result.summary, control);
            find_spellings(start, result.summary, control);
            if (options.lost_values) find_lost_values(start, result.summary, control);
            check::sort_faults(result.summary.faults);
        }
        const bool partial = std::ranges::any_of(result.summary.buffers, &BufferSummary::untouched);
        record.partial_cells.push_back(partial ? result.elements : decltype(result.elements)());
        record.launches.push_back(std::move(result.summary));
        if (launch != job.shown) continue;
        record.cells.threads = result.threads;
        record.cells.elements = std::move(result.elements);
        for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) {
            Segment& segment = state.memory.segments[buffer];
            // A fill works its values out at each reading, so they are kept instead.
            if (!job.buffers[buffer].contents && segment.unchanged() == nullptr) segment.complete(control);
            record.cells.values.push_back(segment.snapshot());
            record.cells.set.push_back(state.touched[buffer].set);
        }
        record.cells.unset = unset.stored();
        for (Segment& variable : std::span(state.memory.segments).subspan(job.buffers.size())) {
            record.cells.variables.push_back(variable.snapshot());
        }
    }
    unset.judge_results(record);
    record.output = std::move(state.output);
    control.set_progress(1);
    return record;
}

}  // namespace gridlens::sim
