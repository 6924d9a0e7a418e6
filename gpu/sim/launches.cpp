#include "gpu/sim/launches.h"

#include <algorithm>
#include <atomic>

#include "gpu/base/task_pool.h"
#include "gpu/ptx/dependence.h"
#include "gpu/sim/deferred_atomics.h"

namespace gridlens::sim {
namespace {

/// Threads that repeat each other are stopped once this many ops have run, if as many again are to come.
constexpr u64 most_repeated_ops = u64{1} << 19;
/// A worker hands its cells over before they outgrow the processor's cache.
constexpr u64 most_own_cell_bytes = u64{4} << 20;
/// Merging the cells of accesses that are scattered more widely than this takes longer than running the blocks.
constexpr u64 most_cell_bytes_an_op = 128;
constexpr u64 most_chunk_growth = 16;
/// A page of set bytes covers many pages of cells, so more blocks must go by before it is worth merging.
constexpr u64 chunks_between_set_bytes = 16;

/// Whether the threads after `ended` would only repeat it at great length, and if so, how sure that is.
std::optional<Halt> repeats(const Executor& executor, const Launch& launch, const Warp& ended) {
    const u64 warps = launch.shape.grid.count() * launch.shape.warps_per_block();
    const u64 done = ended.place.block * launch.shape.warps_per_block() + ended.place.warp + 1;
    if (saturating_mul(executor.work() / done, warps - done) < most_repeated_ops) return std::nullopt;
    const ptx::Dependence& uses = ptx::dependence_of(executor.job().program, launch.entry);
    const u32 varying = ptx::varying_inputs(launch.shape);
    if (((uses.addresses | uses.values) & varying) != 0) return std::nullopt;
    return (uses.branches & varying) == 0 ? Halt::AllAlike : Halt::AlikeSoFar;
}

DecodeMode mode_for(Paths paths) {
    return paths == Paths::Plain ? DecodeMode::Plain : paths == Paths::Baseline ? DecodeMode::Fast : fastest_mode();
}

/// One try at running a launch with every check.
class LaunchAttempt {
public:
    enum class End : u8 { Done, MissedSharing, NeedsOneThread };

    LaunchAttempt(const Job& job, const Launch& launch, Memory& memory, check::RecorderSetup setup,
                  const Options& options, const PartialSink& on_partial)
        : launch_(launch),
          memory_(memory),
          on_partial_(on_partial),
          options_(options),
          blocks_(launch.shape.grid.count()),
          executor_(job, launch, memory, mode_for(options.paths)),
          recorder_(with_arrays(std::move(setup), executor_)),
          next_offer_(on_partial ? Clock::now() + options.partial_every : Clock::time_point::max()) {
        executor_.listeners = {&recorder_};
        executor_.only_recorder = &recorder_;
    }

    check::Recorder& recorder() { return recorder_; }
    u32 blocks_together() const { return executor_.most_in_flight(); }

    End run(u32 threads, Control& control) {
        u64 next_review = 0;
        for (BlockQueue queue(launch_.shape); !queue.empty() && !executor_.halted();) {
            if (!run_wave(queue, control)) return End::MissedSharing;
            if (executor_.work() < next_review || executor_.halted()) continue;
            next_review = executor_.work() + options_.chunk_ops / 8;
            const u64 done = queue.taken(), left = blocks_ - done;
            control.set_progress(fraction_of(done, blocks_));
            if (on_partial_ && Clock::now() >= next_offer_) offer(done);
            // Most launches whose blocks are not independent show it in the first few, which spares starting again.
            if (threads == 1 || left < 2 || executor_.work() < options_.chunk_ops / 8) continue;
            if (saturating_mul(executor_.work() / done, left) / 2 < options_.chunk_ops) continue;
            if (suits_several_threads())
                return run_in_parallel(done, static_cast<u32>(std::min<u64>(threads, left)), control);
            threads = 1;
        }
        return End::Done;
    }

private:
    using Clock = std::chrono::steady_clock;

    struct Worker {
        std::unique_ptr<Executor> executor;
        std::unique_ptr<check::Recorder> recorder;
        std::unique_ptr<AtomicLog> atomics;  ///< null if the kernel has none that can be deferred
        u64 growth = 1;                      ///< its next chunk is so many times Options::chunk_ops
        u64 chunks = 0;
        u64 block_ops = 1;  ///< the mean of the latest chunk
    };

    static check::RecorderSetup with_arrays(check::RecorderSetup setup, const Executor& executor) {
        setup.arrays = executor.arrays();
        setup.analysis = &executor.analysis();
        return setup;
    }

    bool has_deferrable_atomics() const { return !executor_.analysis().deferrable_atomics().empty(); }

    /// Judges by the blocks so far.
    bool suits_several_threads() const {
        const u64 cell_bytes = recorder_.bytes_in_use();
        if (cell_bytes > most_own_cell_bytes / 2 && cell_bytes / most_cell_bytes_an_op > executor_.work()) return false;
        // A block that polls may need others to begin beside it.
        return recorder_.can_be_absorbed(has_deferrable_atomics()) && !executor_.analysis().polls();
    }

    /// False if the recorder finds that the launch must start again.
    bool run_wave(BlockQueue& queue, Control& control) {
        executor_.start(queue, queue.taken() + 1);
        while (executor_.next_warp()) {
            const Warp& warp = executor_.current_warp();
            executor_.run_slice(control);
            if (executor_.work() > executor_.job().work_budget)
                throw Unsupported("The launch is too long to simulate.");
            if (recorder_.missed_sharing()) return false;
            if (warp.loops == 0 || judged_ || warp.live != 0 || executor_.work() < most_repeated_ops) continue;
            if (executor_.halted() || !recorder_.races_alike()) continue;
            judged_ = true;
            if (const auto halt = repeats(executor_, launch_, warp)) {
                recorder_.failed({.kind = FindingKind::NoProgress, .thread = warp.place.first_thread, .halt = *halt});
                executor_.stop();
            }
        }
        return true;
    }

    /// Runs the blocks from `first` on with several threads, in the hope that they are independent.
    ///
    /// The threads share the arrays' values, and each checks its own blocks. If no element that one block writes is
    /// touched by another, no block can have seen whether another had run, so the record is that of rank order.
    /// Deferred atomics cannot be seen either.
    /// Otherwise the checks find that out, and all that the threads did is thrown away.
    End run_in_parallel(u64 first, u32 threads, Control& control) {
        for (Segment& segment : memory_.segments) segment.allocate();
        std::vector<bool> may_defer(memory_.segments.size());
        for (u32 array = 0; array < may_defer.size(); ++array) may_defer[array] = recorder_.has_only_atomics(array);
        atomics_.emplace(memory_, executor_.arrays(), may_defer, first);
        std::vector<Worker> workers(threads);
        for (Worker& worker : workers) worker.block_ops = std::max<u64>(executor_.work() / first, 1);
        for (next_ = finished_ = first; finished_ != blocks_; offer(finished_)) {
            if (run_workers(workers, control)) continue;
            if (options_.parallel_counts != nullptr) ++options_.parallel_counts->restarts;
            return End::NeedsOneThread;
        }
        if (options_.parallel_counts != nullptr) options_.parallel_counts->blocks += blocks_ - first;
        return End::Done;
    }

    /// Runs blocks until there are no more, or until an offer is due. The recorder then has exactly the blocks below
    /// `finished_`. False if the launch must start again on one thread.
    bool run_workers(std::span<Worker> workers, Control& control) {
        Control attempt(&control);
        const auto give_up = [&] {
            attempt.cancel();
            atomics_->abandon();
        };
        parallel_for(workers.size(), static_cast<u32>(workers.size()), [&](u64 index, u32 thread) {
            try {
                do {
                    if (!run_chunk(workers[index], workers.size(), attempt)) return give_up();
                    if (thread == 0) control.set_progress(fraction_of(finished_, blocks_));
                } while (next_ < blocks_ && Clock::now() < next_offer_);
                if (workers[index].recorder) recorder_.absorb_set_bytes(*workers[index].recorder);
            } catch (const std::exception&) {
                // A run in rank order may never get to this error, or may meet another first.
                give_up();
            }
        });
        control.throw_if_cancelled();
        return !attempt.cancelled();
    }

    /// Runs about Options::chunk_ops of work. False if the launch must start again.
    bool run_chunk(Worker& worker, u64 workers, Control& control) {
        // Chunks shrink towards the end, so that the workers finish together.
        const u64 left = blocks_ - std::min(next_.load(), blocks_);
        const u64 count =
            std::max<u64>(std::min(worker.growth * options_.chunk_ops / worker.block_ops, left / (2 * workers)), 1);
        const u64 first = next_.fetch_add(count), end = std::min(first + count, blocks_);
        if (first >= blocks_) return true;
        if (!worker.executor) {
            // The worker's own thread makes its recorder and executor, so that workers share no cache line.
            worker.recorder = recorder_.worker_recorder();
            worker.executor = std::make_unique<Executor>(executor_.job(), launch_, memory_, mode_for(options_.paths));
            worker.executor->listeners = {worker.recorder.get()};
            worker.executor->only_recorder = worker.recorder.get();
            if (has_deferrable_atomics()) worker.atomics = std::make_unique<AtomicLog>(*atomics_, executor_.analysis());
            worker.executor->atomic_log = worker.atomics.get();
        }
        const auto is_deferred = [this](u32 array) { return atomics_->is_deferred(array); };
        if (worker.atomics) worker.atomics->begin_blocks(first, end);
        Executor& executor = *worker.executor;
        const u64 work_before = executor.work();
        for (auto block = static_cast<u32>(first); block < end; ++block) {
            executor.start(block);
            executor.finish(control);
            if (!worker.recorder->can_be_absorbed(worker.atomics != nullptr)) return false;
            const bool hands_over = block + 1 == end || worker.recorder->bytes_in_use() > most_own_cell_bytes;
            if (hands_over && !recorder_.absorb(*worker.recorder, is_deferred)) return false;
        }
        if (worker.atomics) worker.atomics->end_blocks();
        if (++worker.chunks % chunks_between_set_bytes == 0) recorder_.absorb_set_bytes(*worker.recorder);
        worker.block_ops = std::max<u64>((executor.work() - work_before) / (end - first), 1);
        // Neighbouring blocks share pages of cells, so long chunks have less to merge. A long log would outgrow the
        // cache.
        if (!worker.atomics) worker.growth = std::min(2 * worker.growth, most_chunk_growth);
        finished_ += end - first;
        return true;
    }

    void offer(u64 done) {
        if (done == blocks_) return;
        const Clock::time_point start = Clock::now();
        on_partial_(recorder_.so_far(done));
        const Clock::time_point end = Clock::now();
        next_offer_ = end + std::max<Clock::duration>(options_.partial_every, 10 * (end - start));
    }

    const Launch& launch_;
    Memory& memory_;
    const PartialSink& on_partial_;
    const Options& options_;
    u64 blocks_;
    Executor executor_;
    check::Recorder recorder_;
    std::optional<DeferredAtomics> atomics_;  ///< while several threads run blocks
    Clock::time_point next_offer_;
    bool judged_ = false;                       ///< whether the threads only repeat each other
    std::atomic<u64> next_ = 0, finished_ = 0;  ///< how many blocks the workers have taken, and have ended
};

u32 threads_for(const Job& job, const Launch& launch, const Options& options) {
    // Where a last warp or a budget of work stops a launch depends on the order of its blocks.
    if (options.paths == Paths::Plain || launch.last_warp || job.work_budget != Job().work_budget) return 1;
    return options.threads != 0 ? options.threads : free_cores();
}

}  // namespace

u64 run_blocks(Executor& executor, u64 first, u64 end, Control& control) {
    for (BlockQueue queue(executor.shape(), {}, first); queue.taken() < end && !queue.empty() && !executor.halted();) {
        const u64 block = queue.taken();
        executor.start(queue, block + 1);
        executor.finish(control);
        if (queue.taken() > end) return block;
        if (block % 16 == 0) control.set_progress(fraction_of(block + 1 - first, end - first));
    }
    return end;
}

Launch launch_as_run(Launch launch, const LaunchSummary& summary) {
    if (summary.refusal) launch.shape = {.grid = {0, 0, 0}};
    for (const Fault& fault : summary.faults) {
        if (fault.halt == Halt::AllAlike || fault.halt == Halt::AlikeSoFar) launch.last_warp = fault.thread;
    }
    return launch;
}

Job job_as_run(Job job, std::span<const LaunchSummary> summaries) {
    for (std::size_t launch = 0; launch < job.launches.size(); ++launch)
        job.launches[launch] = launch_as_run(job.launches[launch], summaries[launch]);
    return job;
}

Snapshot memory_before(const Job& job, std::size_t launch, Control& control) {
    if (launch != 0) require_room_for(job, launch);
    Memory memory(initial_memory(job));
    for (const Launch& earlier : std::span(job.launches).first(launch)) {
        Executor executor(job, earlier, memory, fastest_mode());
        run_blocks(executor, 0, earlier.shape.grid.count(), control);
    }
    return memory.snapshot();
}

bool blocks_run_alone(const LaunchSummary& summary) {
    // Whether a block runs at all depends on the others, if one of them stops the launch.
    return summary.blocks_independent && std::ranges::none_of(summary.faults, &Fault::stops_launch);
}

JobState::JobState(const Job& job) : memory(initial_memory(job)) {
    touched.reserve(job.buffers.size());
    for (const Buffer& buffer : job.buffers) touched.push_back(check::buffer_use_before(buffer));
}

check::RecordedLaunch run_launch(const Job& job, std::size_t launch, JobState& state, Control& control,
                                 const Options& options, const PartialSink& on_partial) {
    Launch actual = job.launches[launch];
    const auto refusal = refusal_of(actual, *job.program);
    if (refusal) actual.shape = {.grid = {0, 0, 0}};
    const Snapshot before = state.memory.snapshot();
    u32 threads = threads_for(job, actual, options);
    check::RecorderSetup setup = {
        actual.shape, {}, state.touched, modelled_sms, launch == job.shown, {}, options.paths != Paths::Plain};
    for (;; state.memory = Memory(before)) {
        LaunchAttempt attempt(job, actual, state.memory, setup, options, on_partial);
        check::Recorder& recorder = attempt.recorder();
        const LaunchAttempt::End end = attempt.run(threads, control);
        if (end == LaunchAttempt::End::NeedsOneThread) threads = 1;
        // Few launches have threads that read what others write. One that does starts again, with those arrays
        // followed.
        if (end == LaunchAttempt::End::MissedSharing) setup.followed = recorder.to_follow();
        if (end != LaunchAttempt::End::Done) continue;
        check::RecordedLaunch found = recorder.finish(state.touched);
        found.summary.refusal = refusal;
        found.summary.blocks_together = attempt.blocks_together();
        if (attempt.blocks_together() > 1) found.summary.blocks_independent = false;
        state.output.append(recorder.output(), 0, most_output_bytes - state.output.size());
        return found;
    }
}

void require_room_for(const Job& job, std::size_t launches) {
    // The shown launch's cells and values are kept while later ones run, and a launch's cells until the next has its
    // own.
    const u64 kept = job.shown + 1 < launches ? 1 : 0;
    const u64 further_cells = std::min<u64>(launches - 1, 1 + kept);
    u64 bytes = record_bytes(job);
    for (const Buffer& buffer : job.buffers) {
        bytes += buffer.bytes() * kept + buffer.elements() * sizeof(ElementCell) * further_cells;
        // Nothing spells out the cells of a program's large launch, so they are counted as runs. Their pages look for
        // room themselves when they need more.
        if (!job.placements.empty())
            bytes -= buffer.elements() * (sizeof(ElementCell) - sizeof(ElementCell) / check::CellPages::run_cells);
    }
    // With 64 bits, the unused pages of a variable cost nothing.
    if constexpr (sizeof(std::size_t) < sizeof(u64)) {
        for (const ptx::Variable& variable : job.program->module.variables) bytes += variable.bytes();
    }
    require_room(bytes);
}

}  // namespace gridlens::sim
