#include "gpu/sim/replay/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/sim/launches.h"
#include "gpu/sim/replay/moment_builder.h"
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

}  // namespace

struct Replay::State {
    Job job;  ///< a refused launch is given no blocks
    Form form;
    bool independent, disjoint;
    std::vector<Fault> faults;
    std::optional<ReplayStart> start;
    std::optional<bool> large;
    // A call takes one of these, and puts it back at the end. So one that an exception stopped halfway is dropped.
    std::unique_ptr<WaveStepper> for_ticks;
    std::unique_ptr<MomentBuilder> for_moments;

    const Launch& launch() const { return job.launches[job.shown]; }

    const ReplayStart& prepared(Control& control) {
        if (start) return *start;
        check_limits(job);
        if (job.shown != 0) require_room_for(job, job.shown);
        JobState state(job);
        for (std::size_t earlier = 0; earlier < job.shown; ++earlier) run_launch(job, earlier, state, control);
        return start.emplace(ReplayStart{state.memory.snapshot(), state.touched});
    }

    bool is_large(Control& control) {
        u64 elements = 0;
        for (const Buffer& buffer : job.buffers) elements += buffer.elements();
        if (launch().shape.threads() > most_replayed_threads || elements > most_replayed_elements) return true;
        Memory memory(prepared(control).memory);
        Executor executor(job, launch(), memory, fastest_mode());
        const u64 blocks = launch().shape.grid.count();
        run_blocks(executor, 0, blocks > 1 ? 1 : 0, control);
        return executor.work() * blocks > most_replayed_ops;
    }

    bool derives(Order order, Control& control) {
        if (!independent || !(disjoint || order == Order{}) || form == Form::Replayed) return false;
        if (form == Form::Automatic && !large) large = is_large(control);
        return form == Form::Derived || *large;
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
    state_ = std::make_unique<State>(
        State{std::move(job), form, blocks_run_alone(summary), summary.blocks_disjoint, summary.faults});
}

Replay::~Replay() = default;

ThreadTrace Replay::trace(u64 thread, Control& control) {
    const LaunchShape& shape = state_->launch().shape;
    if (thread >= shape.threads()) {
        throw BadInput(fmt::format("The launch has {}, so there is no thread {}.", counted(shape.threads(), "thread"),
                                   grouped(thread)));
    }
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
        builder = std::make_unique<MomentBuilder>(state_->job, state_->prepared(control), state_->faults, order,
                                                  derived ? std::optional(time.wave) : std::nullopt);
    }
    Moment moment = builder->moment(time, control);
    state_->for_moments = std::move(builder);
    return moment;
}

}  // namespace gridlens::sim
