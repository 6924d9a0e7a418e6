// Where threads wait for each other: a block's barriers, and the meetings of a warp's lanes.
#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/record/bit_words.h"
#include "gpu/sim/machine.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// A loop around a barrier makes all the block's warps go round, so it has a budget for them together.
constexpr u64 most_barrier_waits = u64{1} << 22;

const Op& op_at(const Path& path) { return path.frame->routine->ops[path.pc]; }

/// Calls `each(path, op, context)` for every path of the block that waits at a barrier.
template <class Each>
void for_each_waiting(Machine& machine, Block& block, const Each& each) {
    for (Warp& warp : block.warps) {
        for (Path& path : warp.paths) {
            if (path.wait != Wait::Barrier) continue;
            Context context(machine, block, warp);
            context.enter(path.frame);
            context.lanes = path.lanes;
            each(path, op_at(path), context);
        }
    }
}

struct Barrier {
    u32 threads = 0, agreeing = 0;
    u32 warps = 0;     ///< a bit for each
    u64 expected = 0;  ///< threads, in whole warps; 0 for the whole block
    bool open = false;
};

u64 barrier_number(const Op& op, const Context& context) {
    return context.get(op.from[0], first_lane(context.lanes)) % 16;
}

/// Whether both are at one instruction, and came there through the same calls.
bool at_same_place(const Path& a, const Path& b) {
    const Frame *one = a.frame, *other = b.frame;
    if (a.pc != b.pc || one->depth != other->depth || one->routine != other->routine) return false;
    for (; one->caller != nullptr; one = one->caller, other = other->caller) {
        if (one->call != other->call) return false;
    }
    return true;
}

u32 user_line(const Path& path) { return op_at(path).line != 0 ? op_at(path).line : path.frame->line; }

/// Whether the block's threads that have exited left by a `return`, and did not skip the path's barrier and go on.
bool have_only_returned(const Machine& machine, const Block& block, const Path& waiting) {
    const std::vector<u32>& lines = machine.code().lines;
    for (const u32 line : machine.analysis().lines_that_skip(op_at(waiting).source, user_line(waiting))) {
        const auto mark = static_cast<std::size_t>(std::ranges::find(lines, line) - lines.begin());
        if (line == 0 || mark == lines.size()) return false;
        if (std::ranges::any_of(block.warps,
                                [mark](const Warp& warp) { return (warp.line_lanes[mark] & ~warp.live) != 0; }))
            return false;
    }
    return true;
}

/// For a barrier that waits for the whole block, and is about to open.
void report_divergence(Machine& machine, const Block& block) {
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
                fault.evidence.other_line = user_line(path);
            }
        }
    }
    if (!fault.other_thread && !exited) return;
    fault.line = user_line(*first);
    fault.tolerated = !fault.other_thread;
    if (fault.tolerated) fault.other_thread = exited;
    if (fault.tolerated && have_only_returned(machine, block, *first)) fault.idiom = Idiom::EarlyReturn;
    for (Listener* listener : machine.listeners) listener->failed(fault);
}

/// Stops the launch if the block has passed too many barriers.
bool is_past_budget(Machine& machine, Block& block) {
    const u64 budget = std::max(machine.job().loop_budget, most_barrier_waits) / block.warps.size();
    if (++machine.barriers_passed(block) <= budget) return false;
    const Warp& warp = *std::ranges::find_if(block.warps, [](const Warp& any) { return any.live != 0; });
    machine.halt(warp, warp.paths.back().lanes, user_line(warp.paths.back()),
                 counted(budget, "barrier") + " in one block", Halt::OutOfSteps);
    return true;
}

/// Those whose members all name the same group. They go first: a wider group that counts them in must wait for them
/// to come to its own meeting.
u32 lanes_that_agree(const Meeting& meeting, u32 ready, u32 live) {
    u32 agreed = 0;
    for (u32 left = ready; left != 0;) {
        const u32 group = meeting.members[first_lane(left)] & live;
        u32 alike = 0;
        for (const u32 lane : EachLane(left)) alike |= (meeting.members[lane] & live) == group ? 1U << lane : 0;
        if (alike == group) agreed |= group;
        left &= ~alike;
    }
    return agreed;
}

}  // namespace

void open_barriers(Machine& machine, Block& block) {
    std::array<Barrier, 16> barriers{};
    for_each_waiting(machine, block, [&](const Path& path, const Op& op, const Context& context) {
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
        if (barrier.open && barrier.expected == 0) report_divergence(machine, block);
    }
    if (!any || is_past_budget(machine, block)) return;
    for_each_waiting(machine, block, [&](Path& path, const Op& op, Context& context) {
        const Barrier& barrier = barriers[barrier_number(op, context)];
        if (!barrier.open) return;
        const auto reduction = static_cast<Reduction>(op.variant);
        if (reduction == Reduction::Count) context.fill(op.to[0], barrier.agreeing);
        if (reduction == Reduction::And) context.fill(op.to[0], barrier.agreeing == barrier.threads ? 1 : 0);
        if (reduction == Reduction::Or) context.fill(op.to[0], barrier.agreeing != 0 ? 1 : 0);
        path.wait = Wait::None;
        ++path.pc;
    });
    for (Listener* listener : machine.listeners) listener->block_synced(block.warps[0].place.slot);
}

void join_meeting(const Op& op, Context& context) {
    Meeting& meeting = context.warp.meeting;
    meeting.present |= context.lanes;
    for (const u32 lane : EachLane(context.lanes)) {
        meeting.members[lane] = static_cast<u32>(context.get(op.address, lane)) | 1U << lane;
        meeting.values[lane] = extended(op.type, context.get(op.from[0], lane));
    }
}

void hold_meetings(Context& context) {
    Warp& warp = context.warp;
    Meeting& meeting = warp.meeting;
    u32 ready = 0;
    for (const u32 lane : EachLane(meeting.present)) {
        const u32 members = meeting.members[lane] & warp.live;
        if ((members & ~meeting.present) == 0) ready |= 1U << lane;
    }
    // A lane that waits for a wider group is in another meeting, to which these lanes will come later.
    for (bool changed = ready != meeting.present; changed;) {
        const u32 before = ready;
        for (const u32 lane : EachLane(before)) {
            if ((meeting.members[lane] & warp.live & ~ready) != 0) ready &= ~(1U << lane);
        }
        changed = ready != before;
    }
    if (const u32 agreed = lanes_that_agree(meeting, ready, warp.live); agreed != 0) ready = agreed;
    for (std::size_t at = 0; at < warp.paths.size(); ++at) {
        Path path = warp.paths[at];
        if (path.wait != Wait::Meeting || (path.lanes & ready) == 0) continue;
        context.enter(path.frame);
        context.lanes = path.lanes & ready;
        op_at(path).run(op_at(path), context);
        warp.paths[at] = {path.pc + 1, context.lanes, path.frame, path.join};
        path.lanes &= ~ready;
        if (path.lanes != 0) warp.paths.push_back(path);
    }
    meeting.present &= ~ready;
}

}  // namespace gridlens::sim
