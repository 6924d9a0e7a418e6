// -G makes a real call of every atomic, shuffle and maths function, and a call costs more than most of them do.
//
// Lanes must part and rejoin as they would with the call. So a function is inlined only if no lane can stay in it while
// other lanes of the warp run: it has no loop, barrier, exit or call, and no stack. One collective is allowed among
// plain arithmetic. If that has to wait, the interpreter makes the Joins that the calls would have had.
#include <algorithm>
#include <utility>

#include "gpu/sim/decode/recursion.h"
#include "gpu/sim/fast/passes.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

constexpr std::size_t most_inlined_ops = 512, most_grown_ops = 8192;
constexpr u32 deepest_inlining = 64;

/// The routine's ops before its one Return; none if it cannot be inlined.
std::optional<std::span<const Op>> inlinable_body(const Routine& routine) {
    const auto end = std::ranges::find(routine.ops, Flow::Return, &Op::flow);
    const std::span<const Op> body(routine.ops.begin(), end);
    if (routine.local_bytes != 0 || !routine.print_arguments.empty() || body.size() > most_inlined_ops) return {};
    u32 collectives = 0, effects = 0;
    for (const Op& op : body) {
        const bool stays_inside = op.flow == Flow::Branch && !op.backward && op.target <= body.size();
        if (op.flow != Flow::Next && op.flow != Flow::Collective && !stays_inside) return {};
        if (op.flow == Flow::Collective) ++collectives;
        if (!only_calculates(op) && op.run != do_nothing) ++effects;
    }
    if (collectives != 0 && effects != 1) return {};
    return body;
}

class Inliner {
public:
    explicit Inliner(DecodedKernel& code) : code_(code), visited_(code.routines.size()) {}

    /// Does the routine's callees first.
    void visit(u32 number, u32 depth) {
        if (visited_[number] || depth > deepest_inlining) return;
        visited_[number] = true;
        Routine& routine = code_.routines[number];
        for (const CallSite& call : routine.calls) visit(call.function, depth + 1);
        if (!routine.calls.empty()) inline_into(routine);
    }

private:
    void inline_into(Routine& routine) {
        std::vector<Op> ops;
        std::vector<u32> moved, own_branches;
        for (const Op& op : routine.ops) {
            moved.push_back(static_cast<u32>(ops.size()));
            if (op.flow == Flow::Branch) own_branches.push_back(moved.back());
            if (op.flow != Flow::Call || !add_body(routine, op, ops)) ops.push_back(op);
        }
        moved.push_back(static_cast<u32>(ops.size()));
        for (const u32 at : own_branches) {
            ops[at].target = moved[ops[at].target];
            ops[at].join = moved[ops[at].join];
        }
        routine.ops = std::move(ops);
    }

    /// False if the call must stay.
    bool add_body(Routine& routine, const Op& call, std::vector<Op>& ops) {
        CallSite& site = routine.calls[call.target];
        const Routine& callee = code_.routines[site.function];
        const std::optional<std::span<const Op>> body = inlinable_body(callee);
        if (!body || ops.size() + body->size() > most_grown_ops) return false;

        const u32 shift = std::exchange(routine.words, routine.words + callee.words);
        const auto moved = [shift](Ref ref) {
            if (ref && ref.bank == Bank::Frame) ref.word += shift;
            return ref;
        };
        const auto add_copy = [&](Ref to, Ref from) {
            ops.push_back({.run = run_copy, .weight = 0, .to = {to}, .from = {from}, .line = call.line});
        };
        ops.push_back(emptied(call));
        for (const Ref ref : callee.cleared) add_copy(moved(ref), zeros(ref.width));
        for_each_passed_row(site.arguments, callee.parameters, [&](Ref from, Ref to) { add_copy(moved(to), from); });
        const auto first = static_cast<u32>(ops.size());
        for (Op op : *body) {
            for_each_source(op, [&moved](Ref& ref) { ref = moved(ref); });
            for (Ref& ref : op.to) ref = moved(ref);
            if (op.line == 0) op.line = call.line;
            if (op.flow == Flow::Collective) ++op.inlined_calls;
            if (op.flow == Flow::Branch) {
                op.target += first;
                op.join = first + std::min(op.join, static_cast<u32>(body->size()));
            }
            ops.push_back(op);
        }
        ops.push_back(emptied(callee.ops[body->size()]));
        for_each_passed_row(callee.results, site.results, [&](Ref from, Ref to) { add_copy(to, moved(from)); });
        site.arguments.clear();
        site.results.clear();
        return true;
    }

    Ref zeros(Width width) {
        if (!zeros_) zeros_ = add_constant_row(code_, Width::Wide);
        return {zeros_.word, Bank::Constants, width};
    }

    DecodedKernel& code_;
    std::vector<bool> visited_;
    Ref zeros_;
};

bool calls_through_pointer(const Routine& routine) {
    return std::ranges::any_of(routine.ops, [](const Op& op) { return op.flow == Flow::Call && op.address; });
}

}  // namespace

void inline_calls(DecodedKernel& code) {
    // In these kernels every call counts towards the limits on depth.
    if (has_recursion(code) || std::ranges::any_of(code.routines, calls_through_pointer)) return;
    Inliner(code).visit(code.kernel, 0);
    const std::vector<bool> called = ptx::reachable(call_graph(code), std::array{code.kernel});
    for (std::size_t number = 0; number < code.routines.size(); ++number) {
        if (!called[number]) code.routines[number] = {};
    }
}

}  // namespace gridlens::sim
