// The loop that runs a warp's ops, and the ops that move lanes through the program.
#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/sim/addresses.h"
#include "gpu/sim/machine.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/stack.h"

namespace gridlens::sim {
namespace {

/// A loop counts as spinning after this many looks at an unchanged address.
constexpr u32 polls_before_resting = 8;
/// A wait on a plain load cannot be told from work, so any long loop gives way now and then.
constexpr u64 loops_before_resting = u64{1} << 16, short_turn = u64{1} << 14, long_turn = u64{1} << 21;
constexpr u64 work_between_checks = 1 << 14;
/// A warp that has gone out of bounds has its finding already, and its loops are slow to check, so it gets this part of
/// a large budget.
constexpr u64 strayed_budget_divisor = 8, least_strayed_budget = u64{1} << 22;

/// The block's first unfinished warp gets long turns and the others short ones, so that a loop which is endless in
/// every warp uses up one budget and not 32.
bool has_looped_long(const Context& context) {
    const Warp& warp = context.warp;
    if (warp.loops < loops_before_resting || warp.loops % short_turn != 0) return false;
    const auto leader = std::ranges::find_if(context.block.warps, [](const Warp& any) { return any.live != 0; });
    if (&*leader != &warp || warp.loops % long_turn == 0) return true;
    return std::has_single_bit(warp.loops) && warp.loops - context.machine.stored_at(warp) >= short_turn;
}

/// Whether the whole warp is at a backward branch at which may_loop() would only count.
bool loops_freely(const Context& context) {
    const Warp& warp = context.warp;
    const u64 next = warp.loops + 1;
    return context.lanes == warp.live && next < context.machine.progress().unwatched_iterations() &&
           next % ProgressWatch::iterations_between_probes != 0 && next <= context.machine.job().loop_budget &&
           warp.spin.repeats < polls_before_resting;
}

/// Counts a turn of a loop, or a recursive call. False if that is past the budget, which stops the launch.
bool takes_turn(const Op& op, Context& context) {
    Warp& warp = context.warp;
    ++warp.loops;
    if (context.lanes == warp.live) {
        ++warp.joint_loops;
    } else {
        for (const u32 lane : EachLane(context.lanes)) ++warp.own_loops[lane];
    }
    u64 budget = context.machine.job().loop_budget;
    if (warp.strayed) budget = std::min(budget, std::max(budget / strayed_budget_divisor, least_strayed_budget));
    for (const u32 lane : EachLane(warp.loops > budget ? context.lanes : 0)) {
        if (warp.joint_loops + warp.own_loops[lane] <= budget) continue;
        context.machine.halt(warp, 1U << lane, context.line(op),
                             fmt::format("{} of one thread's loops{}", counted(budget, "iteration"),
                                         op.flow == Flow::Call ? " and recursive calls" : ""),
                             Halt::OutOfSteps);
        return false;
    }
    return true;
}

/// Counts a backward branch. False if the path may not simply go on.
bool may_loop(const Op& op, Context& context) {
    if (!takes_turn(op, context)) return false;
    using enum ProgressWatch::Fatigue;
    u32& repeats = context.warp.spin.repeats;
    const auto fatigue = has_looped_long(context) ? LongLoop : repeats >= polls_before_resting ? Spinning : None;
    if (context.machine.progress().looped(op, context, fatigue)) return true;
    repeats = 0;
    return false;
}

void copy_slots(Context& context, const Frame& from, std::span<const Slot> sources,
                std::span<const Slot> destinations) {
    for (std::size_t at = 0; at < std::min(sources.size(), destinations.size()); ++at) {
        for (u32 row = 0; row < std::min(sources[at].rows, destinations[at].rows); ++row) {
            context.put<u64>(row_of(destinations[at], row), &from.words[row_of(sources[at], row).word]);
        }
    }
}

/// Keeps the lanes that call the same function as the first, and makes the others try again later.
const Routine* indirect_callee(const Op& op, Context& context) {
    const u64 pointer = context.get(op.address, first_lane(context.lanes));
    u32 others = 0;
    for (const u32 lane : EachLane(context.lanes)) others |= context.get(op.address, lane) != pointer ? 1U << lane : 0;
    if (others != 0) {
        const u32 next = context.warp.paths.back().pc;
        diverge(context.warp, {.target = next - 1, .join = next}, others);
        std::iter_swap(context.warp.paths.rbegin(), context.warp.paths.rbegin() + 1);
        context.lanes &= ~others;
    }
    const std::vector<Routine>& routines = context.machine.code().routines;
    const u64 number = pointer - window_origin(function_window);
    return number < routines.size() && !routines[number].ops.empty() ? &routines[number] : nullptr;
}

void exit_lanes(Context& context) {
    if (context.machine.watcher != nullptr) context.machine.watcher->leaving(context, true);
    leave(context.warp, no_join, context.machine.frames());
}

bool is_under_way(const Routine& routine, const Frame* frame) {
    while (frame != nullptr && frame->routine != &routine) frame = frame->caller;
    return frame != nullptr;
}

void call(const Op& op, Context& context) {
    Machine& machine = context.machine;
    Warp& warp = context.warp;
    Frame* const caller = context.frame;
    const Call& site = caller->routine->calls[op.target];
    const Routine* callee = op.address ? indirect_callee(op, context) : &machine.code().routines[site.function];
    if (callee == nullptr) {
        machine.report(FindingKind::Assertion, warp, context.lanes, context.line(op),
                       "a call through a pointer that is not a function, which is also what nvcc makes of a host "
                       "function, such as std::max, in a __host__ __device__ function");
        exit_lanes(context);
        return;
    }
    if (is_under_way(*callee, caller) && !takes_turn(op, context)) return;
    Frame* const frame = machine.push_frame(warp, context.lanes, *callee, caller);
    if (frame == nullptr) {
        // A program that has asked for a larger stack may well mean to go this deep.
        if (machine.job().stack_bytes > Job().stack_bytes) {
            throw Unsupported(fmt::format(
                "A thread's calls nest more than {} deep, or need more than {} of stack, which is Gridlens's limit.",
                grouped(deepest_call), byte_size(most_stack_bytes)));
        }
        machine.halt(warp, context.lanes, context.line(op),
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

void return_lanes(Context& context) {
    const Frame& frame = *context.frame;
    if (frame.caller == nullptr) {
        exit_lanes(context);
        return;
    }
    if (context.machine.watcher != nullptr) context.machine.watcher->leaving(context, false);
    context.enter(frame.caller);
    copy_slots(context, frame, frame.routine->results, frame.call->results);
    Warp& warp = context.warp;
    u32 join = warp.paths.back().join;
    while (warp.joins[join].callee == nullptr) join = warp.joins[join].parent;
    leave(warp, join, context.machine.frames());
}

/// Runs an op after which the next path must be chosen anew. The running path's pc is already past it.
void change_flow(const Op& op, Context& context) {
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
        case Flow::Meet:
            --path.pc;
            path.wait = Wait::Meeting;
            join_meeting(op, context);
            break;
        default: {
            const bool goes_on = !op.backward || may_loop(op, context);
            if (context.lanes == path.lanes) {
                path.pc = op.target;
            } else {
                diverge(warp, op, context.lanes);
            }
            if (!goes_on) warp.paths.back().wait = Wait::Resting;
        }
    }
}

/// Runs the last path while nothing about the paths changes. False if the watcher paused it.
bool run_path(Context& context, u32 horizon) {
    Warp& warp = context.warp;
    Path& path = warp.paths.back();
    context.enter(path.frame);
    const Op* const ops = path.frame->routine->ops.data();
    const bool bound = path.join != no_join && warp.joins[path.join].callee == nullptr;
    const u32 join = bound ? warp.joins[path.join].pc : ~0U;
    const u32 lanes = path.lanes;
    u32* const line_lanes = warp.line_lanes.data();
    u32 pc = path.pc;
    u64 work = 0;
    while (pc != join && pc < horizon) {
        const Op& op = ops[pc++];
        work += op.weight;
        line_lanes[op.mark] |= lanes;
        context.lanes = op.guard ? lanes & context.predicate(op.guard) : lanes;
        if (context.lanes == 0) continue;
        if (op.flow == Flow::Next) {
            op.run(op, context);
            for (const Op *next = &op + 1, *const end = next + op.followers; next != end; ++next) {
                line_lanes[next->mark] |= lanes;
                context.lanes = lanes;
                next->run(*next, context);
            }
            pc += op.followers;
        } else if (op.flow == Flow::Branch && context.lanes == lanes && !op.backward) {
            pc = op.target;
        } else if (op.flow == Flow::Branch && context.lanes == lanes && work < work_between_checks &&
                   loops_freely(context)) {
            ++warp.loops;
            ++warp.joint_loops;
            pc = op.target;
        } else if (op.flow == Flow::Return && lanes == warp.live && path.join == no_join &&
                   context.machine.watcher == nullptr) {
            context.machine.add_work(work);
            warp.live = 0;
            warp.paths.clear();
            return true;
        } else if (op.flow != Flow::Note) {
            path.pc = pc;
            context.machine.add_work(work);
            change_flow(op, context);
            return true;
        } else if (Watcher* watcher = context.machine.watcher; watcher != nullptr) {
            path.pc = pc - 1;
            if (watcher->pauses_at(path.frame->routine->notes[op.target], context)) return false;
        }
    }
    path.pc = pc;
    context.machine.add_work(work);
    if (pc == join) leave(warp, path.join, context.machine.frames());
    return true;
}

}  // namespace

bool run_warp(Context& context, Control& control) {
    Warp& warp = context.warp;
    u64 checked = context.machine.work();
    while (warp.live != 0 && !context.machine.halted()) {
        if (warp.meeting.present != 0) hold_meetings(context);
        const bool only_path = warp.paths.size() == 1 && warp.paths[0].wait == Wait::None;
        if (const auto horizon = only_path ? std::optional(~0U) : choose_path(warp)) {
            if (!run_path(context, *horizon)) return false;
        } else if (!release_waiting_lanes(warp)) {
            break;
        }
        if (context.machine.work() - checked < work_between_checks) continue;
        control.throw_if_cancelled();
        checked = context.machine.work();
    }
    return true;
}

}  // namespace gridlens::sim
