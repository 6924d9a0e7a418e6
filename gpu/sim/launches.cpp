#include "gpu/sim/launches.h"

#include <algorithm>

#include "gpu/ptx/dependence.h"

namespace gridlens::sim {
namespace {

/// Threads that repeat each other are stopped once this many ops have run, if as many again are to come.
constexpr u64 most_repeated_ops = u64{1} << 19;

/// Whether the threads after `ended` would only repeat it at great length, and if so, how sure that is.
std::optional<Halt> repeats(const Machine& machine, const Launch& launch, const Warp& ended) {
    const u64 warps = launch.shape.grid.count() * launch.shape.warps_per_block();
    const u64 done = ended.place.block * launch.shape.warps_per_block() + ended.place.warp + 1;
    if (saturating_mul(machine.work() / done, warps - done) < most_repeated_ops) return std::nullopt;
    const ptx::Dependence uses = ptx::dependence_of(machine.job().program, launch.entry);
    const u32 varying = ptx::varying_inputs(launch.shape);
    if (((uses.addresses | uses.values) & varying) != 0) return std::nullopt;
    return (uses.branches & varying) == 0 ? Halt::AllAlike : Halt::AlikeSoFar;
}

/// Ends early if the recorder finds that it must start again.
void run_checked(Machine& machine, const Launch& launch, check::Recorder& recorder, Control& control,
                 Progress progress) {
    const u64 blocks = launch.shape.grid.count();
    bool judged = false;
    for (u32 block = 0; block < blocks && !machine.halted(); ++block) {
        machine.start({&block, 1});
        while (machine.next_turn()) {
            control.throw_if_cancelled();
            const Warp& warp = machine.current_warp();
            machine.run_turn(control);
            if (machine.work() > machine.job().work_budget) throw Unsupported("The launch is too long to simulate.");
            if (recorder.missed_sharing()) return;
            if (judged || warp.live != 0 || warp.loops == 0 || machine.work() < most_repeated_ops) continue;
            if (machine.halted() || !recorder.races_alike()) continue;
            judged = true;
            if (const auto halt = repeats(machine, launch, warp)) {
                recorder.failed({.kind = FindingKind::NoProgress, .thread = warp.place.first_thread, .halt = *halt});
                machine.stop();
            }
        }
        if (block % 16 != 0) continue;
        const float done = static_cast<float>(block + 1) / static_cast<float>(blocks);
        control.set_progress(progress.from + (progress.to - progress.from) * done);
    }
}

}  // namespace

void run_blocks(Machine& machine, u64 first, u64 end, Control& control) {
    for (auto block = static_cast<u32>(first); block < end && !machine.halted(); ++block) {
        machine.start({&block, 1});
        machine.finish(control);
        if (block % 16 == 0)
            control.set_progress(static_cast<float>(block + 1 - first) / static_cast<float>(end - first));
    }
}

JobState::JobState(const Job& job) : memory(initial_memory(job)) {
    touched.reserve(job.buffers.size());
    for (const Buffer& buffer : job.buffers) touched.push_back(check::touched_before(buffer));
}

LaunchResult run_launch(const Job& job, std::size_t launch, JobState& state, Control& control, Progress progress) {
    Launch actual = job.launches[launch];
    const auto refusal = refusal_of(actual, *job.program);
    if (refusal) actual.shape = {.grid = {0, 0, 0}};
    const Snapshot before = state.memory.snapshot();
    // Few launches have threads that read what others write. One that does starts again, with those arrays followed.
    for (check::Followed followed;; state.memory = Memory(before)) {
        Machine machine(job, actual, state.memory, Detail::Plain);
        check::Recorder recorder(
            {actual.shape, machine.arrays(), state.touched, modelled_sms, launch == job.shown, followed});
        machine.listeners = {&recorder};
        run_checked(machine, actual, recorder, control, progress);
        if (recorder.missed_sharing()) {
            followed = recorder.to_follow();
            continue;
        }
        check::Result found = recorder.finish(state.touched);
        found.summary.refusal = refusal;
        state.output.append(recorder.output(), 0, check::most_output_bytes - state.output.size());
        return {std::move(found.summary), recorder.threads().cells(), std::move(found.elements)};
    }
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
