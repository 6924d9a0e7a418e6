#include "app/run/engine_choice.h"

#include <algorithm>

#include "gpu/ptx/dependence.h"
#include "gpu/sim/simulator.h"

namespace gridlens::run {

Record run_unless_stuck(device::Gpu& gpu, const Job& job, Control& control) {
    // A GPU takes a third of a second over these turns, and the simulator a few seconds over this work.
    constexpr u64 patient_turns = u64{1} << 17, patient_ops = u64{1} << 28;
    Job brief = job;
    brief.loop_budget = std::min(job.loop_budget, patient_turns);
    const auto stalled = [](const LaunchSummary& launch) {
        return std::ranges::find(launch.faults, FindingKind::NoProgress, &Fault::kind) != launch.faults.end();
    };
    if (Record record = gpu.run(brief, control); std::ranges::none_of(record.launches, stalled)) return record;
    brief.loop_budget = job.loop_budget;
    brief.work_budget = std::min(job.work_budget, patient_ops);
    try {
        return sim::run(brief, control);
    } catch (const Unsupported&) {
        return gpu.run(job, control);
    }
}

bool repeats_itself(const Job& job) {
    return std::ranges::any_of(job.launches, [&job](const Launch& launch) {
        if (launch.shape.threads() <= warp_size || refusal_of(launch, *job.program)) return false;
        const ptx::Dependence uses = ptx::dependence_of(job.program, launch.entry);
        return uses.loops && !uses.stores.empty() &&
               ((uses.addresses | uses.values) & ptx::varying_inputs(launch.shape)) == 0;
    });
}

}  // namespace gridlens::run
