#include "gpu/sim/replay/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/record/bit_words.h"
#include "gpu/sim/launches.h"
#include "gpu/sim/replay/stepper.h"
#include "gpu/sim/replay/tracer.h"

namespace gridlens::sim {
namespace {

// Past any of these, replaying from the start and copying every cell takes longer than a frame or two.
constexpr u64 most_replayed_threads = 1 << 16, most_replayed_elements = 1 << 18, most_replayed_ops = 1 << 18;

constexpr std::size_t most_listed_threads = 1 << 16;

/// Lists the threads that touch one element.
class ElementListener final : public Listener {
public:
    ElementListener(const Array& array, i64 index) : array_(array), index_(index) {}

    void accessed(const WarpPlace& warp, const WarpAccess& access) override {
        if (access.array != array_.buffer) return;
        const bool inside = index_ >= 0 && static_cast<u64>(index_) < array_.elements();
        u32& lanes = (access.operation == Operation::Read ? reading_ : writing_)[warp.warp];
        for (const u32 lane : EachLane(inside ? access.done : access.outside)) {
            const IndexRange range = covered(access.offsets[lane], access.bytes, element_bytes(array_, access));
            if (range.first <= index_ && index_ <= range.last) lanes |= 1U << lane;
        }
    }

    void warp_ends(const WarpPlace& warp, std::span<const u32> /*lines*/, std::span<const u32> /*lanes*/) override {
        const auto add = [&warp](u32& lanes, std::vector<u32>& list, u64& count) {
            for (const u32 lane : EachLane(std::exchange(lanes, 0))) {
                // A block's warps may end in any order, so the list runs one block over before it is cut.
                if (list.size() < most_listed_threads + 1024) list.push_back(warp.first_thread + lane);
                ++count;
            }
        };
        add(writing_[warp.warp], threads_.writers, threads_.writer_count);
        add(reading_[warp.warp], threads_.readers, threads_.reader_count);
    }

    ElementThreads finish() {
        for (std::vector<u32>* list : {&threads_.writers, &threads_.readers}) {
            std::ranges::sort(*list);
            list->resize(std::min(list->size(), most_listed_threads));
        }
        return std::move(threads_);
    }

private:
    const Array& array_;
    i64 index_;
    std::array<u32, warp_size> writing_{}, reading_{};  ///< lanes, by warp
    ElementThreads threads_;
};

using LineCounts = std::map<u32, u64>;

/// Counts the threads that have run each line, in the warps that have ended.
struct LineCounter final : Listener {
    void warp_ends(const WarpPlace& /*warp*/, std::span<const u32> lines, std::span<const u32> lanes) override {
        for (std::size_t at = 0; at < lines.size(); ++at) {
            if (lanes[at] != 0) counts[lines[at]] += lane_count(lanes[at]);
        }
    }

    LineCounts counts;
};

check::RecorderSetup replay_setup(const Executor& executor, const std::vector<check::BufferUse>& earlier,
                                  std::span<const Fault> faults, bool derives) {
    check::RecorderSetup setup = {.shape = executor.shape(),
                                  .arrays = executor.arrays(),
                                  .earlier = earlier,
                                  .sm_count = modelled_sms,
                                  .keep_thread_cells = !derives,
                                  .known_faults = faults,
                                  .analysis = &executor.analysis()};
    for (const Fault& fault : faults) {
        if (fault.kind == FindingKind::ReadWriteRace && fault.buffer)
            setup.followed[static_cast<u32>(*fault.buffer)] = check::Sharing::AcrossBlocks;
    }
    return setup;
}

}  // namespace

/// What the launches before the shown one left.
struct ReplayStart {
    Snapshot memory;
    std::vector<check::BufferUse> touched;
};

/// Runs the shown launch forward with its checks, and gives its state at each Time that is asked for.
class MomentBuilder final : private Listener {
public:
    /// With `only_wave`, the waves before that one are skipped, and the moments have the derived form. `faults` are the
    /// shown launch's. All the arguments must outlive the builder.
    MomentBuilder(const Job& job, const ReplayStart& start, std::span<const Fault> faults, Order order,
                  std::optional<u64> only_wave)
        : job_(job),
          start_(start),
          order_(order),
          derives_(only_wave.has_value()),
          stepper_(job, start.memory, order, only_wave),
          recorder_(replay_setup(stepper_.by_wave, start.touched, faults, derives_)),
          reached_(job.buffers.size()) {
        stepper_.by_wave.listeners = {&recorder_};
        std::vector<Listener*>& listeners = stepper_.by_tick.listeners = {&recorder_, &stepper_.lines};
        if (derives_) listeners.insert(listeners.begin(), static_cast<Listener*>(this));
    }

    bool can_reach(Order order, Time time) const { return stepper_.can_reach(order, time); }

    Moment moment(Time time, Control& control) {
        stepper_.go_to_wave(time.wave, control);
        for (const u64 first = stepper_.time().tick; stepper_.time().tick < time.tick;) {
            if (!stepper_.step(control))
                throw BadInput(fmt::format("The wave has {}, so there is no tick {}.",
                                           counted(stepper_.time().tick, "tick"), grouped(time.tick)));
            control.set_progress(fraction_of(stepper_.time().tick - first, time.tick - first));
        }

        const std::size_t buffers = job_.buffers.size();
        Moment moment = {order_, time};
        moment.outside.resize(buffers);
        moment.elements.resize(buffers);
        moment.values_before.assign(start_.memory.begin(),
                                    start_.memory.begin() + static_cast<std::ptrdiff_t>(buffers));
        if (stepper_.in_flight()) {
            add_threads(moment);
            moment.block = stepper_.lines.block_state(recorder_.set_memory());
        }
        moment.line_threads = line_threads();
        if (derives_) {
            add_patches(moment);
        } else {
            add_cells(moment);
        }
        return moment;
    }

private:
    void accessed(const WarpPlace& /*warp*/, const WarpAccess& access) override {
        if (access.array >= reached_.size()) return;
        for (const u32 lane : EachLane(access.done)) {
            const IndexRange range = covered(access.offsets[lane], access.bytes,
                                             element_bytes(stepper_.by_tick.arrays()[access.array], access));
            for (i64 index = range.first; index <= range.last; ++index) {
                if (!recorder_.cell(access.array, index).touched())
                    reached_[access.array].push_back(static_cast<u32>(index));
            }
        }
    }

    /// Of the waves that the stepper has run.
    LineCounts line_threads() const {
        LaunchSummary ended;
        recorder_.threads().summarize(ended);
        LineCounter counter;
        counter.counts = std::move(ended.line_threads);
        const Executor& executor = stepper_.by_tick;
        if (!stepper_.in_flight() || executor.halted()) return counter.counts;
        for (const Block& block : executor.blocks()) {
            for (const Warp& warp : block.warps) {
                if (!warp.started || warp.live == 0) continue;
                counter.warp_ends(warp.place, std::span(executor.code().lines).subspan(1),
                                  std::span(warp.line_lanes).subspan(1));
            }
        }
        return counter.counts;
    }

    void add_threads(Moment& moment) const {
        for (const Block& block : stepper_.by_tick.blocks()) {
            for (const Warp& warp : block.warps) {
                if (!warp.started) continue;
                for (const u32 lane : EachLane(warp.place.lanes))
                    moment.threads[warp.place.first_thread + lane] = recorder_.threads().cell_of(warp.place, lane);
                for (const u32 lane : EachLane(warp.live)) moment.unfinished.push_back(warp.place.first_thread + lane);
            }
        }
        std::ranges::sort(moment.unfinished);
    }

    void add_cells(Moment& moment) {
        const Store& ended = *recorder_.threads().cells();
        const auto threads = std::make_shared<HostStore>(ended.bytes());
        ended.read(0, threads->writable<std::byte>());
        for (const auto& [thread, cell] : moment.threads) threads->writable<ThreadCell>()[thread] = cell;
        moment.cells = Cells{threads};
        for (u32 buffer = 0; buffer < job_.buffers.size(); ++buffer) {
            moment.cells->elements.push_back(recorder_.copy_cells(buffer));
            stepper_.memory.segments[buffer].complete();
            moment.cells->values.push_back(stepper_.memory.segments[buffer].snapshot());
            moment.outside[buffer] = recorder_.outside(buffer);
        }
    }

    void add_patches(Moment& moment) {
        for (u32 buffer = 0; buffer < job_.buffers.size(); ++buffer) {
            std::map<i64, ElementPatch>& patches = moment.elements[buffer];
            const u64 size = job_.buffers[buffer].type.bytes;
            std::ranges::sort(reached_[buffer]);
            for (const u32 index : reached_[buffer]) {
                if (index >= job_.buffers[buffer].elements()) break;  // the spare bytes
                const ElementCell cell = recorder_.cell(buffer, index);
                const std::byte* const value =
                    stepper_.memory.segments[buffer].use(index * size, size, false) + index * size;
                patches.emplace_hint(patches.end(), index, ElementPatch{cell, {value, value + size}});
            }
            for (const OutsideCell& outside : recorder_.outside(buffer)) patches[outside.index] = {outside.cell};
        }
    }

    const Job& job_;
    const ReplayStart& start_;
    Order order_;
    bool derives_;
    WaveStepper stepper_;
    check::Recorder recorder_;
    std::vector<std::vector<u32>> reached_;  ///< for the derived form: each buffer's elements so far
};

struct Replay::State {
    Job job;  ///< a refused launch is given no blocks
    Form form;
    bool independent, disjoint;
    std::vector<Fault> faults;
    LineCounts line_threads;  ///< of the whole launch
    std::optional<ReplayStart> start;
    std::optional<u64> ops_of_block;
    LineCounts before_wave;  ///< for `for_moments`: the counts of the waves that it skips
    // A call takes one of these, and puts it back at the end. So one that an exception stopped halfway is dropped.
    std::unique_ptr<WaveStepper> for_ticks;
    std::unique_ptr<MomentBuilder> for_moments;
    std::unique_ptr<TraceStepper> for_traces;

    const Launch& launch() const { return job.launches[job.shown]; }

    const ReplayStart& prepared(Control& control) {
        if (start) return *start;
        check_limits(job);
        if (job.shown != 0) require_room_for(job, job.shown);
        JobState state(job);
        for (std::size_t earlier = 0; earlier < job.shown; ++earlier) run_launch(job, earlier, state, control);
        return start.emplace(ReplayStart{state.memory.snapshot(), state.touched});
    }

    /// Whether so many blocks take longer to run than a frame or two, judging by the first.
    bool take_long(u64 blocks, Control& control) {
        if (blocks == 0 || launch().shape.grid.count() == 1) return false;
        if (!ops_of_block) {
            Memory memory(prepared(control).memory);
            Executor executor(job, launch(), memory, fastest_mode());
            run_blocks(executor, 0, 1, control);
            ops_of_block = executor.work();
        }
        return saturating_mul(*ops_of_block, blocks) > most_replayed_ops;
    }

    bool is_large(Control& control) {
        u64 elements = 0;
        for (const Buffer& buffer : job.buffers) elements += buffer.elements();
        return launch().shape.threads() > most_replayed_threads || elements > most_replayed_elements ||
               take_long(launch().shape.grid.count(), control);
    }

    /// The counts of the waves before this one, where blocks are independent. Near either end of the launch, the blocks
    /// on the shorter side run. Elsewhere only the lines that every thread runs have a count.
    LineCounts counts_before(Order order, u64 wave, Control& control) {
        const LaunchShape& shape = launch().shape;
        const u64 blocks = shape.grid.count(), done = blocks_before(order, wave, blocks);
        const bool from_end = blocks - done < done;
        const u64 first = from_end ? done : 0, end = from_end ? blocks : done;
        LineCounts counts;
        if (take_long(end - first, control)) {
            for (const auto& [line, threads] : line_threads) {
                if (threads == shape.threads()) counts[line] = done * shape.block.count();
            }
            return counts;
        }
        LineCounter counter;
        Memory memory(prepared(control).memory);
        Executor executor(job, launch(), memory, fastest_mode());
        executor.listeners = {&counter};
        for (BlockQueue queue(shape, order, first); queue.taken() < end && !executor.halted();) {
            executor.start(queue.take());
            executor.finish(control);
        }
        for (const auto& [line, threads] : line_threads)
            counts[line] = from_end ? threads - std::min(threads, counter.counts[line]) : counter.counts[line];
        return counts;
    }

    bool derives(Order order, Control& control) {
        if (!independent || !(disjoint || order == Order{}) || form == Form::Replayed) return false;
        return form == Form::Derived || is_large(control);
    }

    void check(u64 thread) const {
        const u64 threads = launch().shape.threads();
        if (thread < threads) return;
        throw BadInput(
            fmt::format("The launch has {}, so there is no thread {}.", counted(threads, "thread"), grouped(thread)));
    }

    void check(Order order, Time time) const {
        if (order.together == 0) throw BadInput("A wave needs at least one block.");
        const u64 waves = wave_count(order, launch().shape.grid.count());
        if (time > Time{waves}) throw BadInput(fmt::format("The launch has only {}.", counted(waves, "wave")));
    }
};

Replay::Replay(Job job, const LaunchSummary& summary, Form form) {
    if (job.shown >= job.launches.size()) throw BadInput(fmt::format("There is no launch {} to show.", job.shown + 1));
    job.launches[job.shown] = launch_as_run(job.launches[job.shown], summary);
    state_ = std::make_unique<State>(State{std::move(job), form, blocks_run_alone(summary), summary.blocks_disjoint,
                                           summary.faults, summary.line_threads});
}

Replay::~Replay() = default;

ThreadTrace Replay::trace(u64 thread, Control& control) {
    state_->check(thread);
    const LaunchShape& shape = state_->launch().shape;
    const u64 block = thread / shape.block.count();
    Memory memory(state_->prepared(control).memory);
    u64 first = block;
    if (!state_->independent) {
        Executor executor(state_->job, state_->launch(), memory, fastest_mode());
        first = run_blocks(executor, 0, block, control);
        const auto rank = static_cast<u32>(thread % shape.block.count());
        if (first == block && executor.halted())
            return {.thread = thread, .warp = rank / warp_size, .lane = rank % warp_size};
    }
    if (first != block) {
        // The block has run beside an earlier one, so the trace starts from before that.
        memory = Memory(state_->prepared(control).memory);
        Executor executor(state_->job, state_->launch(), memory, fastest_mode());
        run_blocks(executor, 0, first, control);
    }
    return trace_thread(state_->job, memory, first, static_cast<u32>(thread), control);
}

ThreadTrace Replay::trace_until(u64 thread, Order order, Time time, Control& control) {
    state_->check(thread);
    state_->check(order, time);
    const LaunchShape& shape = state_->launch().shape;
    const auto rank = static_cast<u32>(thread), block = static_cast<u32>(thread / shape.block.count());
    std::unique_ptr<TraceStepper> stepper = std::move(state_->for_traces);
    if (!stepper || !stepper->can_reach(rank, order, time)) {
        u64 wave = position_of(order, block, static_cast<u32>(shape.grid.count())) / order.together;
        if (!state_->independent) wave = std::min(wave, time.wave);
        do {
            stepper.reset();
            stepper = std::make_unique<TraceStepper>(state_->job, state_->prepared(control).memory, order, rank, wave--,
                                                     state_->independent, control);
        } while (stepper->is_too_late());
    }
    ThreadTrace trace = stepper->trace(time, control);
    state_->for_traces = std::move(stepper);
    return trace;
}

ElementThreads Replay::threads_of(std::size_t buffer, i64 index, Control& control) {
    if (buffer >= state_->job.buffers.size()) throw BadInput(fmt::format("There is no buffer {}.", buffer + 1));
    Memory memory(state_->prepared(control).memory);
    Executor executor(state_->job, state_->launch(), memory, fastest_mode());
    ElementListener listener(executor.arrays()[static_cast<u32>(buffer)], index);
    executor.listeners = {&listener};
    run_blocks(executor, 0, state_->launch().shape.grid.count(), control);
    return listener.finish();
}

std::vector<Tick> Replay::ticks(Order order, u64 wave, Control& control) {
    state_->check(order, {wave, 1});
    std::unique_ptr<WaveStepper> stepper = std::move(state_->for_ticks);
    if (!stepper || !stepper->can_reach(order, {wave})) {
        stepper.reset();
        stepper = std::make_unique<WaveStepper>(state_->job, state_->prepared(control).memory, order,
                                                state_->independent ? std::optional(wave) : std::nullopt);
    }
    std::vector<Tick> ticks = stepper->ticks(wave, control);
    state_->for_ticks = std::move(stepper);
    return ticks;
}

Moment Replay::moment(Order order, Time time, Control& control) {
    state_->check(order, time);
    const bool derived = state_->derives(order, control);
    // A replayed moment is a copy of the builder's cells and values.
    if (!derived) require_room(2 * record_bytes(state_->job));
    std::unique_ptr<MomentBuilder> builder = std::move(state_->for_moments);
    if (!builder || !builder->can_reach(order, time)) {
        builder.reset();
        if (derived) state_->before_wave = state_->counts_before(order, time.wave, control);
        builder = std::make_unique<MomentBuilder>(state_->job, state_->prepared(control), state_->faults, order,
                                                  derived ? std::optional(time.wave) : std::nullopt);
    }
    Moment moment = builder->moment(time, control);
    state_->for_moments = std::move(builder);
    if (derived) {
        LineCounts in_wave = std::exchange(moment.line_threads, state_->before_wave);
        for (auto& [line, threads] : moment.line_threads) threads += in_wave[line];
    } else {
        for (const auto& [line, threads] : state_->line_threads) moment.line_threads.try_emplace(line, 0);
    }
    return moment;
}

}  // namespace gridlens::sim
