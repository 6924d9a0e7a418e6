#include "gpu/sim/launches.h"

#include <algorithm>

#include "gpu/ptx/dependence.h"
#include "gpu/sim/crew.h"

namespace gridlens::sim {
namespace {

/// Threads that repeat each other are stopped once this many ops have run, if as many again are to come.
constexpr u64 most_repeated_ops = u64{1} << 19;

/// Whether the threads after `ended` would only repeat it at great length, and if so, how sure that is.
std::optional<Halt> repeats(const Machine& machine, const Launch& launch, const Warp& ended) {
    const u64 warps = launch.shape.grid.count() * launch.shape.warps_per_block();
    const u64 done = ended.place.block * launch.shape.warps_per_block() + ended.place.warp + 1;
    if (saturating_mul(machine.work() / done, warps - done) < most_repeated_ops) return std::nullopt;
    const ptx::Dependence& uses = ptx::dependence_of(machine.job().program, launch.entry);
    const u32 varying = ptx::varying_inputs(launch.shape);
    if (((uses.addresses | uses.values) & varying) != 0) return std::nullopt;
    return (uses.branches & varying) == 0 ? Halt::AllAlike : Halt::AlikeSoFar;
}

Detail detail_for(Paths paths) {
    return paths == Paths::Plain ? Detail::Plain : paths == Paths::Baseline ? Detail::Tuned : fastest_detail();
}

/// One try at running a launch with every check.
class Attempt {
public:
    enum class End : u8 { Done, MissedSharing, NeedsOneThread };

    Attempt(const Job& job, const Launch& launch, JobState& state, check::Setup setup, const Progress& progress,
            const Options& options)
        : launch_(launch),
          state_(state),
          progress_(progress),
          options_(options),
          blocks_(launch.shape.grid.count()),
          machine_(job, launch, state.memory, detail_for(options.paths)),
          recorder_(with_arrays(std::move(setup), machine_)),
          next_offer_(Clock::now() + options.partial_every) {
        machine_.listeners = {&recorder_};
        machine_.only_recorder = &recorder_;
    }

    check::Recorder& recorder() { return recorder_; }
    u32 blocks_together() const { return machine_.most_in_flight(); }

    End run(u32 threads, Control& control) {
        u64 next_look = 0;
        for (BlockQueue queue(launch_.shape); !queue.empty() && !machine_.halted();) {
            if (!run_wave(queue, control)) return End::MissedSharing;
            if (machine_.work() < next_look || machine_.halted()) continue;
            next_look = machine_.work() + options_.share / 8;
            const u64 done = queue.taken(), left = blocks_ - done;
            show_progress(done, control);
            if (is_offer_due()) offer(done);
            // Most launches whose blocks are not independent show it in the first few, which spares starting again.
            if (threads == 1 || left < 2 || machine_.work() < options_.share / 8) continue;
            if (saturating_mul(machine_.work() / done, left) / 2 < options_.share) continue;
            // A block that polls may need others to begin beside it.
            if (recorder_.can_be_absorbed() && !machine_.analysis().polls())
                return share_out(done, static_cast<u32>(std::min<u64>(threads, left)), control);
            threads = 1;
        }
        return End::Done;
    }

private:
    using Clock = std::chrono::steady_clock;

    static check::Setup with_arrays(check::Setup setup, const Machine& machine) {
        setup.arrays = machine.arrays();
        setup.analysis = &machine.analysis();
        return setup;
    }

    /// False if the recorder finds that it must start again.
    bool run_wave(BlockQueue& queue, Control& control) {
        machine_.start(queue, queue.taken() + 1);
        while (machine_.next_turn()) {
            control.throw_if_cancelled();
            const Warp& warp = machine_.current_warp();
            machine_.run_turn(control);
            if (machine_.work() > machine_.job().work_budget) throw Unsupported("The launch is too long to simulate.");
            if (recorder_.missed_sharing()) return false;
            if (warp.loops == 0 || judged_ || warp.live != 0 || machine_.work() < most_repeated_ops) continue;
            if (machine_.halted() || !recorder_.races_alike()) continue;
            judged_ = true;
            if (const auto halt = repeats(machine_, launch_, warp)) {
                recorder_.failed({.kind = FindingKind::NoProgress, .thread = warp.place.first_thread, .halt = *halt});
                machine_.stop();
            }
        }
        return true;
    }

    End share_out(u64 first, u32 threads, Control& control) {
        Crew crew(machine_, launch_, recorder_, first, threads, options_.share);
        const auto goes_on = [&] {
            show_progress(crew.finished(), control);
            return !is_offer_due();
        };
        while (crew.run(control, goes_on)) {
            if (crew.finished() != blocks_) {
                offer(crew.finished());
                continue;
            }
            if (options_.shared_work != nullptr) options_.shared_work->blocks += blocks_ - first;
            return End::Done;
        }
        if (options_.shared_work != nullptr) ++options_.shared_work->restarts;
        return End::NeedsOneThread;
    }

    void show_progress(u64 done, Control& control) const {
        const float part = static_cast<float>(done) / static_cast<float>(blocks_);
        control.set_progress(progress_.from + (progress_.to - progress_.from) * part);
    }

    bool is_offer_due() const { return progress_.offer && Clock::now() >= next_offer_; }

    void offer(u64 done) {
        if (done == blocks_ || !progress_.offer) return;
        const Clock::time_point start = Clock::now();
        check::Result found = recorder_.so_far(state_.touched);
        progress_.offer({std::move(found.summary), check::ThreadCells::so_far(recorder_.threads().cells(), done),
                         std::move(found.elements)});
        const Clock::time_point end = Clock::now();
        next_offer_ = end + std::max<Clock::duration>(options_.partial_every, 10 * (end - start));
    }

    const Launch& launch_;
    const JobState& state_;
    const Progress& progress_;
    const Options& options_;
    u64 blocks_;
    Machine machine_;
    check::Recorder recorder_;
    Clock::time_point next_offer_;
    bool judged_ = false;  ///< whether the threads only repeat each other
};

u32 threads_for(const Job& job, const Launch& launch, const Options& options) {
    // Where these stop a launch depends on the order.
    if (options.paths == Paths::Plain || launch.last_warp || job.work_budget != Job().work_budget) return 1;
    return options.threads != 0 ? options.threads : usable_cores();
}

}  // namespace

u64 run_blocks(Machine& machine, u64 first, u64 end, Control& control) {
    for (BlockQueue queue(machine.shape(), {}, first); queue.taken() < end && !queue.empty() && !machine.halted();) {
        const u64 block = queue.taken();
        machine.start(queue, block + 1);
        machine.finish(control);
        if (queue.taken() > end) return block;
        if (block % 16 == 0)
            control.set_progress(static_cast<float>(block + 1 - first) / static_cast<float>(end - first));
    }
    return end;
}

JobState::JobState(const Job& job) : memory(initial_memory(job)) {
    touched.reserve(job.buffers.size());
    for (const Buffer& buffer : job.buffers) touched.push_back(check::touched_before(buffer));
}

LaunchResult run_launch(const Job& job, std::size_t launch, JobState& state, Control& control, const Progress& progress,
                        const Options& options) {
    Launch actual = job.launches[launch];
    const auto refusal = refusal_of(actual, *job.program);
    if (refusal) actual.shape = {.grid = {0, 0, 0}};
    const Snapshot before = state.memory.snapshot();
    u32 threads = threads_for(job, actual, options);
    check::Setup setup = {
        actual.shape, {}, state.touched, modelled_sms, launch == job.shown, {}, options.paths != Paths::Plain};
    for (;; state.memory = Memory(before)) {
        Attempt attempt(job, actual, state, setup, progress, options);
        check::Recorder& recorder = attempt.recorder();
        const Attempt::End end = attempt.run(threads, control);
        if (end == Attempt::End::NeedsOneThread) threads = 1;
        // Few launches have threads that read what others write. One that does starts again, with those arrays
        // followed.
        if (end == Attempt::End::MissedSharing) setup.followed = recorder.to_follow();
        if (end != Attempt::End::Done) continue;
        check::Result found = recorder.finish(state.touched);
        found.summary.refusal = refusal;
        found.summary.blocks_together = attempt.blocks_together();
        if (attempt.blocks_together() > 1) found.summary.blocks_independent = false;
        state.output.append(recorder.output(), 0, most_output_bytes - state.output.size());
        return {std::move(found.summary), recorder.threads().cells(), std::move(found.elements)};
    }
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
