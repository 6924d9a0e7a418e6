#include "gpu/sim/replay/tracer.h"

#include <algorithm>
#include <utility>

#include "gpu/check/thread_recorder.h"
#include "gpu/sim/decode/decoder.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/replay/access_log.h"
#include "gpu/sim/replay/variables.h"

namespace gridlens::sim {

/// A TraceStep whose values have not been put into words.
struct RawStep {
    StatementRange statements;
    u32 column = 0, depth = 0;
    RawVariables before, after;
    AccessLog accesses;
    std::optional<bool> condition;
    std::vector<Shuffled> shuffles;
};

/// A call of __shfl_sync() or of one of its kin. For a value of 64 bits, it runs two shuffle instructions.
struct ShuffleCall {
    const CallFrame* frame = nullptr;
    std::optional<ValueType> type;  ///< of the value, if that is a number
};

namespace {

/// At each end of a trace.
constexpr std::size_t steps_kept = 2048;
/// A statement can hide a loop of shuffles in library code.
constexpr std::size_t most_shuffles_in_step = 32;

u32 user_depth(const CallFrame& frame) {
    u32 depth = 0;
    for (const CallFrame* above = frame.caller; above != nullptr; above = above->caller)
        depth += above->routine->stop_points.empty() ? 0 : 1;
    return depth;
}

/// The outermost ShuffleCall that `frame` is in. The instruction moves only bits, so the type comes from the mangled
/// name, in which the value is the parameter after the mask.
ShuffleCall shuffle_call(const CallFrame* frame, const Executor& executor) {
    constexpr std::string_view before_type = "_syncEj";
    ShuffleCall call;
    for (; frame != nullptr && frame->routine->stop_points.empty(); frame = frame->caller) {
        const auto number = static_cast<std::size_t>(frame->routine - executor.code().routines.data());
        const std::string_view name = executor.job().program->module.functions[number].name;
        const std::size_t at = name.find(before_type, name.find("__shfl"));
        if (at == std::string_view::npos) continue;
        call = {frame};
        const std::string_view rest = name.substr(at + before_type.size());
        const auto is_one_of = [rest](std::string_view letters) { return rest.find_first_of(letters) == 0; };
        const ScalarKind kind = is_one_of("fd")    ? ScalarKind::Float
                                : is_one_of("ilx") ? ScalarKind::Signed
                                                   : ScalarKind::Unsigned;
        if (is_one_of("ijflmxyd")) call.type = scalar_type("", kind, is_one_of("ijf") ? 4 : 8);
        if (rest.starts_with("6__half")) call.type = scalar_type("", ScalarKind::Float, 2);
    }
    return call;
}

}  // namespace

class Tracer final : public Debugger, public Listener {
public:
    Tracer(const Executor& executor, const LaunchShape& shape, u32 thread)
        : executor_(executor), threads_(shape, std::make_shared<check::ThreadCells>(shape, modelled_sms, false), true) {
        const auto rank = static_cast<u32>(thread % shape.block.count());
        trace_ = {.thread = thread, .warp = rank / warp_size, .lane = rank % warp_size};
    }

    bool has_exited() const { return exited_; }

    void warp_begins(const WarpPlace& warp) override {
        threads_.warp_begins(warp);
        if (is_mine(warp)) slot_ = warp.slot;
    }
    void printed(const WarpPlace& warp, u32 lane, const std::string& /*text*/) override {
        threads_.printed(warp, lane);
    }

    void accessed(const WarpPlace& warp, const WarpAccess& access) override {
        if (!is_mine(warp)) return;
        const Array& array = executor_.arrays()[access.array];
        threads_.accessed(warp, access, array);
        step_.accesses.add(access, trace_.lane, array);
    }

    bool pauses_at(const StopPoint& point, const OpContext& context) override {
        if (!is_mine(context)) return false;
        // The statements of one line share a location, so a step also ends with a test: `if (a) x; else if (b) y;`
        // has two outcomes to report. A test needs no step of its own, since the end of an `&&` may be on another line.
        const bool tests = point.kind == StopPoint::Kind::Condition;
        const bool same_run = point.line == step_.statements.line && point.column == step_.column &&
                              std::ranges::find(visited_, point.statement) == visited_.end();
        const bool goes_on = frame_ == context.frame && !step_.condition && (tests || same_run);
        if (!goes_on) {
            close_step();
            frame_ = context.frame;
            step_.statements = {point.line, point.statement, point.statement};
            step_.column = point.column;
            step_.depth = user_depth(*frame_);
            read_variables(warp(), *frame_, trace_.lane, step_.before);
        }
        if (tests) step_.condition = has_lane(context.predicate(point.truth), trace_.lane);
        if (!tests) step_.statements.add(point);
        visited_.push_back(point.statement);
        return false;
    }

    void shuffling(const Op& op, const OpContext& context) override {
        if (!is_mine(context) || shuffle_.frame != nullptr || step_.shuffles.size() == most_shuffles_in_step) return;
        using enum Shuffled::Source;
        const ShuffleSource source = shuffle_source(op, context, trace_.lane);
        step_.shuffles.push_back({!source.in_range ? OutOfRange : source.takes_part ? Present : Absent, source.lane});
        shuffle_ = shuffle_call(context.frame, executor_);
    }

    void leaving(const OpContext& context, bool exits) override {
        if (!is_mine(context)) return;
        if (context.frame == shuffle_.frame) end_shuffle(*context.frame);
        if (exits) {
            end();
        } else if (context.frame == frame_) {
            close_step();
        }
    }

    /// The trace up to now, of a run that may go on.
    ThreadTrace so_far() const {
        Tracer copy = *this;
        if (!slot_ || exited_ || executor_.halted()) return copy.finish();
        const auto [next, waits] = resumption();
        ThreadTrace trace = copy.finish();
        trace.next = next;
        // A statement that waits for other threads has no result yet.
        if (waits && frame_ != nullptr) trace.steps.back().after.clear();
        return trace;
    }

    ThreadTrace finish() {
        if (!slot_) return trace_;
        if (!exited_) end();
        trace_.state = threads_.cell_of(warp().place, trace_.lane).state();
        if (trace_.steps_left_out != 0) {
            std::rotate(steps_.begin() + steps_kept, steps_.begin() + static_cast<std::ptrdiff_t>(oldest_late_step()),
                        steps_.end());
        }
        for (const RawStep& step : steps_) {
            trace_.steps.push_back({step.statements.line, step.column, step.depth,
                                    variables_in(step.statements, step.before, executor_),
                                    variables_in(step.statements, step.after, executor_),
                                    step.accesses.described(executor_.arrays()), step.condition, step.shuffles});
        }
        return std::move(trace_);
    }

private:
    const Warp& warp() const { return executor_.blocks()[slot_.value_or(0)].warps[trace_.warp]; }
    bool is_mine(const WarpPlace& warp) const {
        return warp.first_thread + trace_.lane == trace_.thread && warp.warp == trace_.warp;
    }
    bool is_mine(const OpContext& context) const {
        return is_mine(context.warp.place) && has_lane(context.lanes, trace_.lane);
    }

    /// Where the thread will go on, and whether it is waiting there at a barrier or a shuffle.
    std::pair<NextStep, bool> resumption() const {
        const auto at = [](const CallFrame* frame, u32 pc) {
            const std::vector<Op>& ops = frame->routine->ops;
            if (pc >= ops.size()) return NextStep{};
            const Op& op = ops[pc];
            u32 line = op.flow == Flow::StopPoint ? frame->routine->stop_points[op.target].line : op.line;
            if (frame->routine->stop_points.empty()) line = frame->line;
            while (frame->caller != nullptr && frame->routine->stop_points.empty()) frame = frame->caller;
            return NextStep{line, user_depth(*frame)};
        };
        for (const Path& path : warp().paths) {
            if (has_lane(path.lanes, trace_.lane))
                return {at(path.frame, path.pc), path.wait == Wait::Barrier || path.wait == Wait::Collective};
        }
        for (const Join& join : warp().joins) {
            if (join.pending != 0 && has_lane(join.arrived, trace_.lane)) return {at(join.frame, join.pc), false};
        }
        return {};
    }

    /// `call` is about to return what the shuffle gave.
    void end_shuffle(const CallFrame& call) {
        const std::optional<ValueType> type = std::exchange(shuffle_, {}).type;
        Shuffled& shuffled = step_.shuffles.back();
        if (!type || call.routine->results.empty() || shuffled.source == Shuffled::Source::Absent) return;
        const u64 bits = lane_value(call.words.data(), row_of(call.routine->results[0], 0), trace_.lane);
        shuffled.value = value_text(*type, std::as_bytes(std::span(&bits, 1)).first(type->bytes));
    }

    /// The second half of `steps_` is a ring.
    std::size_t oldest_late_step() const { return steps_kept + trace_.steps_left_out % steps_kept; }

    void close_step() {
        u64 listed = 0;
        if (trace_.accesses.size() < AccessLog::most_kept && trace_.accesses_left_out == 0) {
            for (Access& access : step_.accesses.described(executor_.arrays()))
                trace_.accesses.push_back(std::move(access));
            listed = step_.accesses.size();
        }
        trace_.accesses_left_out += step_.accesses.total() - listed;
        if (frame_ != nullptr) {
            read_variables(warp(), *frame_, trace_.lane, step_.after);
            if (steps_.size() < 2 * steps_kept) {
                steps_.push_back(step_);
            } else {
                std::swap(steps_[oldest_late_step()], step_);
                ++trace_.steps_left_out;
            }
        }
        step_.accesses = {};
        step_.condition.reset();
        step_.shuffles.clear();
        shuffle_ = {};
        frame_ = nullptr;
        visited_.clear();
    }

    void end() {
        close_step();
        RawVariables raw;
        read_variables(warp(), *warp().frame, trace_.lane, raw);
        trace_.variables = variables_in(std::nullopt, raw, executor_);
        exited_ = true;
    }

    const Executor& executor_;
    check::ThreadRecorder threads_;
    ThreadTrace trace_;
    std::optional<u32> slot_;  ///< of the thread's block, once its warp has begun
    std::vector<RawStep> steps_;
    RawStep step_;
    const CallFrame* frame_ = nullptr;  ///< of the open step, if there is one
    std::vector<u32> visited_;          ///< the open step's stop points; coming to one again is the next pass of a loop
    ShuffleCall shuffle_;               ///< the call that the thread is in, once it has run a shuffle instruction
    bool exited_ = false;
};

ThreadTrace trace_thread(const Job& job, Memory& memory, u64 first_block, u32 thread, Control& control) {
    const Launch& launch = job.launches[job.shown];
    Executor executor(job, launch, memory, DecodeMode::Debug);
    Tracer tracer(executor, launch.shape, thread);
    executor.debugger = &tracer;
    executor.listeners = {&tracer};
    BlockQueue queue(launch.shape, {}, first_block);
    executor.start(queue, first_block + 1);
    while (!tracer.has_exited() && executor.next_warp()) executor.run_slice(control);
    return tracer.finish();
}

TraceStepper::TraceStepper(const Job& job, const Snapshot& before, Order order, u32 thread, u64 wave, bool skips,
                           Control& control)
    : stepper_(job, before, order, skips ? std::optional(wave) : std::nullopt),
      tracer_(std::make_unique<Tracer>(stepper_.by_tick, stepper_.by_tick.shape(), thread)),
      order_(order),
      thread_(thread) {
    const LaunchShape& shape = stepper_.by_tick.shape();
    position_ =
        position_of(order, static_cast<u32>(thread / shape.block.count()), static_cast<u32>(shape.grid.count()));
    stepper_.go_to_wave(wave, control);
    too_late_ = stepper_.has_begun(position_);
    stepper_.by_tick.listeners = {tracer_.get()};
    stepper_.lines.follower = tracer_.get();
}

TraceStepper::~TraceStepper() = default;

bool TraceStepper::can_reach(u32 thread, Order order, Time time) const {
    return thread == thread_ && order == order_ && time >= stepper_.time() &&
           (time.wave == stepper_.time().wave || stepper_.has_begun(position_));
}

ThreadTrace TraceStepper::trace(Time time, Control& control) {
    while (!tracer_->has_exited() && stepper_.time() < time && stepper_.step(control)) continue;
    return tracer_->so_far();
}

}  // namespace gridlens::sim
