#include "gpu/sim/launches.h"

#include <algorithm>

namespace gridlens::sim {

void run_blocks(Machine& machine, u64 first, u64 end, Control& control, Progress progress) {
    for (auto block = static_cast<u32>(first); block < end && !machine.halted(); ++block) {
        machine.start({&block, 1});
        machine.finish(control);
        if (block % 16 != 0) continue;
        const float done = static_cast<float>(block + 1 - first) / static_cast<float>(end - first);
        control.set_progress(progress.from + (progress.to - progress.from) * done);
    }
}

LaunchResult run_launch(const Job& job, std::size_t launch, JobState& state, Control& control, Progress progress) {
    Launch actual = job.launches[launch];
    const auto refusal = refusal_of(actual, *job.program);
    if (refusal) actual.shape = {.grid = {0, 0, 0}};
    Machine machine(job, actual, state.memory, Detail::Plain);
    check::Recorder recorder({actual.shape, machine.arrays(), state.touched, modelled_sms, launch == job.shown});
    machine.listeners = {&recorder};
    run_blocks(machine, 0, actual.shape.grid.count(), control, progress);

    LaunchResult result = {recorder.finish(state.touched), recorder.threads().cells()};
    result.summary.refusal = refusal;
    state.output.append(recorder.output(), 0, check::most_output_bytes - state.output.size());
    return result;
}

u64 record_bytes(const Job& job) {
    const Launch& shown = job.launches[job.shown];
    u64 bytes = refusal_of(shown, *job.program) ? 0 : shown.shape.threads() * sizeof(ThreadCell);
    for (const Buffer& buffer : job.buffers) bytes += buffer.bytes() + buffer.elements() * sizeof(ElementCell);
    return bytes;
}

void require_room_for(const Job& job, std::size_t launches) {
    // The shown launch's cells and values are kept while later ones run, and a launch's cells until the next has its
    // own.
    const u64 kept = job.shown + 1 < launches ? 1 : 0;
    const u64 further_cells = std::min<u64>(launches - 1, 1 + kept);
    u64 bytes = record_bytes(job);
    for (const Buffer& buffer : job.buffers)
        bytes += buffer.bytes() * kept + buffer.elements() * sizeof(ElementCell) * further_cells;
    require_room(bytes);
}

}  // namespace gridlens::sim
