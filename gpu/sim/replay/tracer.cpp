#include "gpu/sim/replay/tracer.h"

#include <algorithm>
#include <utility>

#include "gpu/check/thread_recorder.h"
#include "gpu/sim/replay/access_log.h"
#include "gpu/sim/replay/variables.h"

namespace gridlens::sim {
namespace {

/// At each end of a trace.
constexpr std::size_t steps_kept = 2048;

struct Step {
    StatementRange statements;
    u32 column = 0, depth = 0;
    RawVariables before, after;
    AccessLog accesses;
    std::optional<bool> condition;
};

u32 user_depth(const CallFrame& frame) {
    u32 depth = 0;
    for (const CallFrame* above = frame.caller; above != nullptr; above = above->caller)
        depth += above->routine->stop_points.empty() ? 0 : 1;
    return depth;
}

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

    void leaving(const OpContext& context, bool exits) override {
        if (!is_mine(context)) return;
        if (exits) {
            end();
        } else if (context.frame == frame_) {
            close_step();
        }
    }

    ThreadTrace finish() {
        if (!slot_) return trace_;
        if (!exited_) end();
        trace_.state = threads_.cell_of(warp().place, trace_.lane).state();
        if (trace_.steps_left_out != 0) {
            std::rotate(steps_.begin() + steps_kept, steps_.begin() + static_cast<std::ptrdiff_t>(oldest_late_step()),
                        steps_.end());
        }
        for (const Step& step : steps_) {
            trace_.steps.push_back({step.statements.line, step.column, step.depth,
                                    variables_in(step.statements, step.before, executor_),
                                    variables_in(step.statements, step.after, executor_),
                                    step.accesses.described(executor_.arrays()), step.condition});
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
    std::vector<Step> steps_;
    Step step_;
    const CallFrame* frame_ = nullptr;  ///< of the open step, if there is one
    std::vector<u32> visited_;          ///< the open step's stop points; coming to one again is the next pass of a loop
    bool exited_ = false;
};

}  // namespace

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

}  // namespace gridlens::sim
