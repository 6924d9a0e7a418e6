#include "gpu/sim/interpreter.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/sim/barriers.h"
#include "gpu/sim/decode/basic_blocks.h"
#include "gpu/sim/executor.h"

namespace gridlens::sim {
namespace {

/// A loop counts as spinning after this many looks at an unchanged address.
constexpr u32 polls_before_yielding = 8;
/// A wait on a plain load cannot be told from work, so any long loop gives way now and then.
constexpr u64 loops_before_yielding = u64{1} << 16, short_slice = u64{1} << 14, long_slice = u64{1} << 21;
constexpr u64 work_between_checks = 1 << 14;
/// A warp that has gone out of bounds has its finding already, and its loops are slow to check, so it gets this part of
/// a large budget.
constexpr u64 out_of_bounds_budget_divisor = 8, least_out_of_bounds_budget = u64{1} << 22;

/// The block's first unfinished warp gets long time slices and the others short ones, so that a loop which is endless
/// in every warp uses up one budget and not 32.
bool has_looped_long(const OpContext& context) {
    const Warp& warp = context.warp;
    if (warp.loops < loops_before_yielding || warp.loops % short_slice != 0) return false;
    if (context.block.first_unfinished() != &warp || warp.loops % long_slice == 0) return true;
    return std::has_single_bit(warp.loops) && warp.loops - warp.stored_at >= short_slice;
}

/// Whether the lanes are at a backward branch at which may_loop() would only count.
bool loops_freely(const OpContext& context) {
    const Warp& warp = context.warp;
    const u64 next = warp.loops + 1;
    return next < context.executor.hang_detector().unwatched_iterations() &&
           next % HangDetector::iterations_between_probes != 0 && next <= context.executor.job().loop_budget &&
           warp.spin.repeats < polls_before_yielding;
}

/// Counts an iteration of a loop, or a recursive call. False if that is past the budget, which stops the launch.
bool count_iteration(const Op& op, OpContext& context) {
    Warp& warp = context.warp;
    ++warp.loops;
    warp.lane_loops.add(context.lanes);
    u64 budget = context.executor.job().loop_budget;
    if (warp.went_out_of_bounds)
        budget = std::min(budget, std::max(budget / out_of_bounds_budget_divisor, least_out_of_bounds_budget));
    for (const u32 lane : EachLane(warp.loops > budget ? context.lanes : 0)) {
        if (warp.lane_loops.of(lane) <= budget) continue;
        context.executor.halt(warp, 1U << lane, context.line(op),
                              fmt::format("{} of one thread's loops{}", counted(budget, "iteration"),
                                          op.flow == Flow::Call ? " and recursive calls" : ""),
                              Halt::OutOfSteps);
        return false;
    }
    return true;
}

/// Counts a backward branch. False if the path may not simply go on.
bool may_loop(const Op& op, OpContext& context) {
    if (!count_iteration(op, context)) return false;
    using enum HangDetector::YieldReason;
    u32& repeats = context.warp.spin.repeats;
    const auto reason = has_looped_long(context) ? LongLoop : repeats >= polls_before_yielding ? Spinning : None;
    if (context.executor.hang_detector().looped(op, context, reason)) return true;
    repeats = 0;
    return false;
}

void copy_slots(OpContext& context, const CallFrame& from, std::span<const ParameterSlot> sources,
                std::span<const ParameterSlot> destinations) {
    for_each_passed_row(sources, destinations,
                        [&](Ref source, Ref to) { context.put<u64>(to, &from.words[source.word]); });
}

/// Keeps the lanes that call the same function as the first, and makes the others try again later.
const Routine* indirect_callee(const Op& op, OpContext& context) {
    const u64 pointer = context.get(op.address, first_lane(context.lanes));
    u32 others = 0;
    for (const u32 lane : EachLane(context.lanes)) others |= context.get(op.address, lane) != pointer ? 1U << lane : 0;
    if (others != 0) {
        const u32 next = context.warp.paths.back().pc;
        diverge(context.warp, {.target = next - 1, .join = next}, others);
        std::iter_swap(context.warp.paths.rbegin(), context.warp.paths.rbegin() + 1);
        context.lanes &= ~others;
    }
    const std::vector<Routine>& routines = context.executor.code().routines;
    const u64 number = pointer - window_origin(function_window);
    return number < routines.size() && !routines[number].ops.empty() ? &routines[number] : nullptr;
}

void exit_lanes(OpContext& context) {
    if (context.executor.debugger != nullptr) context.executor.debugger->leaving(context, true);
    leave(context.warp, no_join, context.executor.frames());
}

bool is_under_way(const Routine& routine, const CallFrame* frame) {
    while (frame != nullptr && frame->routine != &routine) frame = frame->caller;
    return frame != nullptr;
}

/// Checks a call that has just been given its frame. If the thread's stack would overflow on a GPU, this reports that,
/// stops the launch and returns false.
bool fits_stack(const Op& op, OpContext& context, CallFrame& callee) {
    const CallFrame& caller = *callee.caller;
    const u32 more = caller.routine->calls[op.target].stack_bytes;
    callee.stack_bytes = caller.stack_bytes + more;
    // An optimised build may inline the outermost call.
    if (caller.stack_bytes <= context.executor.job().stack_bytes || more == 0) return true;
    Fault fault = {.kind = FindingKind::StackOverflow,
                   .space = MemorySpace::Local,
                   .thread = context.thread(first_lane(context.lanes)),
                   .line = context.line(op)};
    for (const CallFrame* frame = &caller; frame != nullptr; frame = frame->caller)
        fault.elements += frame->routine == callee.routine ? 1 : 0;
    fault.evidence.element_bytes = more;
    context.executor.halt(fault);
    return false;
}

void call(const Op& op, OpContext& context) {
    Executor& executor = context.executor;
    Warp& warp = context.warp;
    CallFrame* const caller = context.frame;
    const CallSite& site = caller->routine->calls[op.target];
    const Routine* callee = op.address ? indirect_callee(op, context) : &executor.code().routines[site.function];
    if (callee == nullptr) {
        executor.report_assertion(
            context, op,
            "a call through a pointer that is not a function, which is also what nvcc makes of a host "
            "function, such as std::max, in a __host__ __device__ function");
        return exit_lanes(context);
    }
    if (is_under_way(*callee, caller) && !count_iteration(op, context)) return;
    CallFrame* const frame = executor.push_frame(warp, context.lanes, *callee, caller);
    if (frame == nullptr) {
        // A program that has asked for a larger stack may well mean to go this deep.
        if (executor.job().stack_bytes > Job().stack_bytes) {
            throw Unsupported(fmt::format(
                "A thread's calls nest more than {} deep, or need more than {} of stack, which is Gridlens's limit.",
                grouped(deepest_call), byte_size(most_stack_bytes)));
        }
        executor.halt(warp, context.lanes, context.line(op),
                      fmt::format("its calls nest more than {} deep, or need more than {} of stack",
                                  grouped(deepest_call), byte_size(most_stack_bytes)));
        return;
    }
    if (!fits_stack(op, context, *frame)) return;
    frame->call = &site;
    frame->line = context.line(op);
    context.enter(frame);
    copy_slots(context, *caller, site.arguments, callee->parameters);
    Path& path = warp.paths.back();
    path = {0, path.lanes, frame, add_join(warp, {path.pc, caller, frame, path.join, path.lanes})};
}

void return_lanes(OpContext& context) {
    const CallFrame& frame = *context.frame;
    if (frame.caller == nullptr) return exit_lanes(context);
    if (context.executor.debugger != nullptr) context.executor.debugger->leaving(context, false);
    context.enter(frame.caller);
    copy_slots(context, frame, frame.routine->results, frame.call->results);
    Warp& warp = context.warp;
    u32 join = warp.paths.back().join;
    while (warp.joins[join].callee == nullptr) join = warp.joins[join].parent;
    leave(warp, join, context.executor.frames());
}

/// Runs an op after which the next path must be chosen anew. The running path's pc is already past it.
[[gnu::noinline]] void change_flow(const Op& op, OpContext& context) {
    Warp& warp = context.warp;
    Path& path = warp.paths.back();
    switch (op.flow) {
        case Flow::Call: call(op, context); break;
        case Flow::Return: return_lanes(context); break;
        case Flow::Exit: exit_lanes(context); break;
        case Flow::Barrier:
            --path.pc;
            path.wait = Wait::Barrier;
            break;
        case Flow::Collective:
            // The lanes wait for each other as they would at the ends of the calls. Only arithmetic comes before those.
            for (u32 call = 0; call < op.inlined_calls; ++call)
                path.join = add_join(warp, {path.pc, path.frame, nullptr, path.join, path.lanes});
            --path.pc;
            path.wait = Wait::Collective;
            join_collective(op, context);
            break;
        default: {
            const bool goes_on = !op.backward || may_loop(op, context);
            if (context.lanes == path.lanes) {
                path.pc = op.target;
            } else {
                diverge(warp, op, context.lanes);
            }
            if (!goes_on) warp.paths.back().wait = Wait::Yielded;
        }
    }
}

/// Why run_path() has returned.
enum class PathEnd : u8 { PathsChanged, SliceEnded, Paused };

/// Runs the last path while nothing about the paths changes.
PathEnd run_path(OpContext& context, u32 horizon) {
    Warp& warp = context.warp;
    Path& path = warp.paths.back();
    context.enter(path.frame);
    const Routine& routine = *path.frame->routine;
    const Op* const ops = routine.ops.data();
    const bool bound = path.join != no_join && warp.joins[path.join].callee == nullptr;
    const u32 join = bound ? warp.joins[path.join].pc : ~0U;
    const u32 lanes = path.lanes;
    u32* const line_lanes = warp.line_lanes.data();
    u32 pc = path.pc;
    u64 work = 0;
    const auto stop = [&](u32 at, PathEnd why) {
        path.pc = at;
        context.executor.add_work(work);
        return why;
    };
    while (pc != join && pc < horizon) {
        const Op* next = ops + pc;
        pc += next->followers + 1;
        work += next->weight;
        line_lanes[next->mark] |= lanes;
        context.lanes = lanes;
        for (const Op* const last = next + next->followers; next != last; ++next) next->run(*next, context);
        const Op& op = *next;
        const u32 running = op.guard ? lanes & context.predicate(op.guard) : lanes;
        if (running == 0) continue;
        context.lanes = running;
        if (op.flow == Flow::Next) {
            op.run(op, context);
        } else if (op.flow == Flow::Branch && running == lanes && !op.backward) {
            pc = op.target;
        } else if (op.flow == Flow::Branch && running == lanes && work < work_between_checks && loops_freely(context)) {
            ++warp.loops;
            warp.lane_loops.add(lanes);
            pc = op.target;
        } else if (op.flow == Flow::Barrier && lanes == warp.live) {
            path.wait = Wait::Barrier;
            return stop(pc - 1, PathEnd::SliceEnded);
        } else if (op.flow == Flow::Return && lanes == warp.live && path.join == no_join &&
                   context.executor.debugger == nullptr) {
            context.executor.add_work(work);
            warp.live = 0;
            warp.paths.clear();
            return PathEnd::SliceEnded;
        } else if (op.run_at_once != nullptr && warp.collective.present == 0 && op.run_at_once(op, context)) {
            continue;
        } else if (op.flow != Flow::StopPoint) {
            stop(pc, PathEnd::PathsChanged);
            change_flow(op, context);
            return PathEnd::PathsChanged;
        } else if (Debugger* debugger = context.executor.debugger; debugger != nullptr) {
            path.pc = pc - 1;
            if (debugger->pauses_at(routine.stop_points[op.target], context)) return PathEnd::Paused;
        }
    }
    stop(pc, PathEnd::PathsChanged);
    if (pc == join) leave(warp, path.join, context.executor.frames());
    return PathEnd::PathsChanged;
}

}  // namespace

bool run_warp(OpContext& context, Control& control) {
    Warp& warp = context.warp;
    u64 checked = context.executor.work();
    while (warp.live != 0 && !context.executor.halted()) {
        while (warp.collective.present != 0 && run_collectives(context)) continue;
        const bool only_path = warp.paths.size() == 1 && warp.paths[0].wait == Wait::None;
        if (const auto horizon = only_path ? std::optional(~0U) : choose_path(warp)) {
            if (const PathEnd end = run_path(context, *horizon); end != PathEnd::PathsChanged)
                return end != PathEnd::Paused;
        } else if (!release_waiting_lanes(warp)) {
            break;
        }
        if (context.executor.work() - checked < work_between_checks) continue;
        control.throw_if_cancelled();
        checked = context.executor.work();
    }
    return true;
}

}  // namespace gridlens::sim
