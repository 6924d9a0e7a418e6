#include "gpu/sim/recursion.h"

#include <algorithm>
#include <set>

#include "gpu/sim/fast/stretches.h"
#include "gpu/sim/locals.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// As ptxas lays frames out for compute capability 9.0.
constexpr u32 return_address_bytes = 8, smallest_frame = 16, frame_alignment = 8;

bool is_direct_call(const Op& op) { return op.flow == Flow::Call && !op.address; }

bool leads_to(const Code& code, u32 from, u32 to) {
    std::set<u32> seen = {from};
    for (std::vector<u32> pending = {from}; !pending.empty();) {
        const Routine& routine = code.routines[pending.back()];
        pending.pop_back();
        for (const Op& op : routine.ops) {
            if (is_direct_call(op) && seen.insert(routine.calls[op.target].function).second)
                pending.push_back(routine.calls[op.target].function);
        }
    }
    return seen.contains(to);
}

/// The optimiser may inline functions that call each other into one, so only the calls that go back in the module
/// count.
bool closes_cycle(const Code& code, u32 caller, const Op& op) {
    if (!is_direct_call(op)) return false;
    const u32 callee = code.routines[caller].calls[op.target].function;
    return callee <= caller && leads_to(code, callee, caller);
}

/// The ops that may run after the one at `at`, in their order.
std::vector<const Op*> ops_after(const Routine& routine, u32 at) {
    std::set<u32> reached;
    for (std::vector<u32> pending = {at + 1}; !pending.empty();) {
        const u32 next = pending.back();
        pending.pop_back();
        if (next >= routine.ops.size() || !reached.insert(next).second) continue;
        if (routine.ops[next].flow == Flow::Branch) pending.push_back(routine.ops[next].target);
        if (falls_through(routine.ops[next])) pending.push_back(next + 1);
    }
    std::vector<const Op*> ops;
    ops.reserve(reached.size());
    for (const u32 next : reached) ops.push_back(&routine.ops[next]);
    return ops;
}

/// Whether nothing follows the call but to return its result, at most after one kind of associative integer arithmetic.
bool can_become_loop(const Call& call, std::span<const Op* const> later) {
    std::set<u32> results;
    for (const Slot& slot : call.results) results.insert(slot.word);
    std::set<std::string_view> arithmetic;
    for (const Op* op : later) {
        if (op->flow == Flow::Call || op->flow == Flow::Barrier || (op->address && op->from[0])) return false;
        // A load can be moved before the call, unless it is volatile or from the call's own arrays.
        if ((op->address && op->variant != 0) || frame_offset_taken(*op)) return false;
        bool uses_result = false;
        for_each_source(*op, [&](Ref ref) { uses_result |= ref.bank == Bank::Frame && results.contains(ref.word); });
        if (!uses_result || !op->to[0] || op->source == nullptr) continue;
        results.insert(op->to[0].word);
        const std::string_view opcode = op->source->opcode;
        // A bool is widened, masked and tested on its way back.
        const bool passes_on = opcode == "mov" || opcode == "ld" || opcode == "st" || opcode == "setp" ||
                               opcode == "selp" || opcode == "not" || opcode == "and" ||
                               (opcode == "cvt" && !op->type.is_float());
        if (passes_on) continue;
        if (op->type.is_float()) return false;
        arithmetic.insert(opcode == "sub" ? "add" : opcode);
    }
    return arithmetic.size() <= 1 && std::ranges::all_of(arithmetic, [](std::string_view opcode) {
               return opcode == "add" || opcode == "mul" || opcode == "or" || opcode == "xor";
           });
}

u32 least_frame_bytes(const Routine& routine, const Liveness& liveness, u32 at) {
    const std::vector<const Op*> later = ops_after(routine, at);
    if (can_become_loop(routine.calls[routine.ops[at].target], later)) return 0;
    u32 bytes = return_address_bytes;
    for (const Ref ref : liveness.live_at(at + 1)) {
        const auto writer = std::ranges::find(routine.ops, ref, [](const Op& op) { return op.to[0]; });
        const bool can_be_remade = writer == routine.ops.end() || writer->from[0].bank != Bank::Frame ||
                                   writer->source == nullptr || writer->source->opcode == "cvta";
        if (!can_be_remade) bytes += ref.width == Width::Wide ? 8 : ref.width == Width::Narrow ? 4 : 0;
    }
    for (const StackVariable& variable : routine.stack_variables) {
        const auto is_indexed = [&variable](const Op* op) { return frame_offset_taken(*op) == variable.offset; };
        if (!variable.source->extents.empty() && std::ranges::any_of(later, is_indexed)) bytes += variable.bytes;
    }
    return std::max(static_cast<u32>(ceil_div(bytes, frame_alignment)) * frame_alignment, smallest_frame);
}

}  // namespace

bool has_recursion(const Code& code) {
    for (u32 number = 0; number < code.routines.size(); ++number) {
        if (std::ranges::any_of(code.routines[number].ops,
                                [&](const Op& op) { return closes_cycle(code, number, op); }))
            return true;
    }
    return false;
}

void estimate_stack_use(Code& code, const Code& plain) {
    for (u32 number = 0; number < plain.routines.size(); ++number) {
        const Routine& routine = plain.routines[number];
        std::optional<Liveness> liveness;
        for (u32 at = 0; at < routine.ops.size(); ++at) {
            if (!closes_cycle(plain, number, routine.ops[at])) continue;
            if (!liveness) liveness.emplace(routine);
            code.routines[number].calls[routine.ops[at].target].stack_bytes = least_frame_bytes(routine, *liveness, at);
        }
    }
}

}  // namespace gridlens::sim
