#include "gpu/sim/barriers.h"

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/record/bit_words.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// A loop around a barrier makes all the block's warps go round, so it has a budget for them together.
constexpr u64 most_barrier_waits = u64{1} << 22;

/// Calls `each(path, op, context)` for every path of the block that waits at one of its own barriers.
template <class Each>
void for_each_waiting(Executor& executor, Block& block, const Each& each) {
    for (Warp& warp : block.warps) {
        for (Path& path : warp.paths) {
            if (path.wait != Wait::Barrier || static_cast<BarrierKind>(path.op().variant) == BarrierKind::Grid)
                continue;
            OpContext context(executor, block, warp);
            context.enter(path.frame);
            context.lanes = path.lanes;
            each(path, path.op(), context);
        }
    }
}

struct Barrier {
    u32 threads = 0, agreeing = 0;
    u32 warps = 0;     ///< a bit for each
    u64 expected = 0;  ///< threads, in whole warps; 0 for the whole block
    bool open = false;
};

u64 barrier_number(const Op& op, const OpContext& context) {
    return context.get(op.from[0], first_lane(context.lanes)) % 16;
}

/// Whether both paths are at one instruction, and came there through the same calls.
bool at_same_place(const Path& a, const Path& b) {
    const CallFrame *one = a.frame, *other = b.frame;
    if (a.pc != b.pc || one->depth != other->depth || one->routine != other->routine) return false;
    for (; one->caller != nullptr; one = one->caller, other = other->caller) {
        if (one->call != other->call) return false;
    }
    return true;
}

/// Whether the block's threads that have exited left by a `return`, and did not skip the path's barrier and go on.
bool have_only_returned(const Executor& executor, const Block& block, const Path& waiting) {
    const std::vector<u32>& lines = executor.code().lines;
    for (const Warp& warp : block.warps) spread_marks(executor.code(), warp);
    for (const u32 line : executor.analysis().lines_that_skip(waiting.op().source, waiting.user_line())) {
        const auto mark = static_cast<std::size_t>(std::ranges::find(lines, line) - lines.begin());
        if (line == 0 || mark == lines.size()) return false;
        if (std::ranges::any_of(block.warps,
                                [mark](const Warp& warp) { return (warp.line_lanes[mark] & ~warp.live) != 0; }))
            return false;
    }
    return true;
}

/// Reports a barrier for the whole block that is about to open, if not every thread is at it.
void report_divergence(Executor& executor, const Block& block) {
    Fault fault = {.kind = FindingKind::BarrierDivergence, .thread = ~u64{0}};
    const Path* first = nullptr;
    const auto thread_of = [](const Warp& warp, u32 lanes) { return u64{warp.place.first_thread} + first_lane(lanes); };
    std::optional<u64> exited;
    for (const Warp& warp : block.warps) {
        if (!exited && warp.live != warp.place.lanes) exited = thread_of(warp, warp.place.lanes & ~warp.live);
        for (const Path& path : warp.paths) {
            if (thread_of(warp, path.lanes) > fault.thread) continue;
            fault.thread = thread_of(warp, path.lanes);
            first = &path;
        }
    }
    if (first == nullptr) return;
    for (const Warp& warp : block.warps) {
        for (const Path& path : warp.paths) {
            if (at_same_place(path, *first)) {
                fault.evidence.arrived += lane_count(path.lanes);
            } else if (!fault.other_thread) {
                fault.other_thread = thread_of(warp, path.lanes);
                fault.evidence.other_line = path.user_line();
            }
        }
    }
    if (!fault.other_thread && !exited) return;
    fault.line = first->user_line();
    fault.tolerated = !fault.other_thread;
    if (fault.tolerated) fault.other_thread = exited;
    if (fault.tolerated && have_only_returned(executor, block, *first)) fault.idiom = Idiom::EarlyReturn;
    executor.report(fault);
}

/// Stops the launch if the block has passed too many barriers.
bool is_past_budget(Executor& executor, Block& block) {
    const u64 budget = std::max(executor.job().loop_budget, most_barrier_waits) / block.warps.size();
    if (++block.barriers_passed <= budget) return false;
    const Warp& warp = *block.first_unfinished();
    executor.halt(warp, warp.paths.back().lanes, warp.paths.back().user_line(),
                  counted(budget, "barrier") + " in one block", Halt::OutOfSteps);
    return true;
}

/// Whether every thread of the block is at one plain __syncthreads().
bool all_wait_at_one_barrier(const Block& block) {
    const auto waits_whole = [](const Warp& warp) {
        return warp.paths.size() == 1 && warp.paths[0].wait == Wait::Barrier && warp.paths[0].lanes == warp.place.lanes;
    };
    if (!waits_whole(block.warps[0])) return false;
    const Path& first = block.warps[0].paths[0];
    const Op& op = first.op();
    return static_cast<BarrierKind>(op.variant) == BarrierKind::Plain && op.from[0].bank == Bank::Constants &&
           !op.from[1] && std::ranges::all_of(block.warps, [&](const Warp& warp) {
               return waits_whole(warp) && at_same_place(warp.paths[0], first);
           });
}

/// The ready lanes whose members all name the same group. These lanes go first: a wider group that includes them must
/// wait for them to come to its own collective.
u32 lanes_that_agree(const Collective& collective, u32 ready, u32 live) {
    u32 agreed = 0;
    for (u32 left = ready; left != 0;) {
        const u32 group = collective.members[first_lane(left)] & live;
        u32 alike = 0;
        for (const u32 lane : EachLane(left)) alike |= (collective.members[lane] & live) == group ? 1U << lane : 0;
        if (alike == group) agreed |= group;
        left &= ~alike;
    }
    return agreed;
}

}  // namespace

void open_barriers(Executor& executor, Block& block) {
    const u32 slot = block.warps[0].place.slot;
    const auto may_open = [&] { return executor.grid_barrier().ends_sync(slot) || !is_past_budget(executor, block); };
    if (executor.code().has_short_ways && all_wait_at_one_barrier(block)) {
        if (!may_open()) return;
        for (Warp& warp : block.warps) {
            warp.paths[0].wait = Wait::None;
            ++warp.paths[0].pc;
        }
        for (Listener* listener : executor.listeners) listener->block_synced(slot);
        return;
    }
    std::array<Barrier, 16> barriers{};
    for_each_waiting(executor, block, [&](const Path& path, const Op& op, const OpContext& context) {
        Barrier& barrier = barriers[barrier_number(op, context)];
        barrier.threads += lane_count(path.lanes);
        if (op.from[2]) barrier.agreeing += std::popcount(path.lanes & context.predicate(op.from[2]));
        barrier.warps |= 1U << context.warp.place.warp;
        barrier.expected = context.get(op.from[1], first_lane(path.lanes));
    });
    bool any = false;
    for (Barrier& barrier : barriers) {
        if (barrier.threads == 0) continue;
        // Threads that have exited count as arrived.
        u32 live = 0;
        const bool counted = barrier.expected != 0 && u64{warp_size} * std::popcount(barrier.warps) >= barrier.expected;
        for (const Warp& warp : block.warps) {
            if (!counted || has_lane(barrier.warps, warp.place.warp)) live += lane_count(warp.live);
        }
        barrier.open = barrier.threads == live;
        any |= barrier.open;
        if (barrier.open && barrier.expected == 0) report_divergence(executor, block);
    }
    if (!any || !may_open()) return;
    for_each_waiting(executor, block, [&](Path& path, const Op& op, OpContext& context) {
        const Barrier& barrier = barriers[barrier_number(op, context)];
        if (!barrier.open) return;
        const auto reduction = static_cast<BarrierKind>(op.variant);
        if (reduction == BarrierKind::Count) context.fill(op.to[0], barrier.agreeing);
        if (reduction == BarrierKind::And) context.fill(op.to[0], barrier.agreeing == barrier.threads ? 1 : 0);
        if (reduction == BarrierKind::Or) context.fill(op.to[0], barrier.agreeing != 0 ? 1 : 0);
        path.wait = Wait::None;
        ++path.pc;
    });
    for (Listener* listener : executor.listeners) listener->block_synced(slot);
}

void join_collective(const Op& op, OpContext& context) {
    Collective& collective = context.warp.collective;
    collective.present |= context.lanes;
    for (const u32 lane : EachLane(context.lanes)) {
        collective.members[lane] = static_cast<u32>(context.get(op.address, lane)) | 1U << lane;
        collective.values[lane] = extended(op.type, context.get(op.from[0], lane));
    }
}

bool run_collectives(OpContext& context) {
    Warp& warp = context.warp;
    Collective& collective = warp.collective;
    u32 ready = 0;
    for (const u32 lane : EachLane(collective.present)) {
        const u32 members = collective.members[lane] & warp.live;
        if ((members & ~collective.present) == 0) ready |= 1U << lane;
    }
    // A lane that waits for a wider group is in another collective, to which these lanes will come later.
    for (bool changed = ready != collective.present; changed;) {
        const u32 before = ready;
        for (const u32 lane : EachLane(before)) {
            if ((collective.members[lane] & warp.live & ~ready) != 0) ready &= ~(1U << lane);
        }
        changed = ready != before;
    }
    if (const u32 agreed = lanes_that_agree(collective, ready, warp.live); agreed != 0) ready = agreed;
    for (std::size_t at = 0; at < warp.paths.size(); ++at) {
        Path path = warp.paths[at];
        if (path.wait != Wait::Collective || (path.lanes & ready) == 0) continue;
        context.enter(path.frame);
        context.lanes = path.lanes & ready;
        path.op().run(path.op(), context);
        warp.paths[at] = {path.pc + 1, context.lanes, path.frame, path.join};
        path.lanes &= ~ready;
        if (path.lanes != 0) warp.paths.push_back(path);
    }
    collective.present &= ~ready;
    return ready != 0;
}

}  // namespace gridlens::sim
