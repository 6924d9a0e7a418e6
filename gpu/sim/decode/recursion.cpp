#include "gpu/sim/decode/recursion.h"

#include <algorithm>
#include <set>

#include "gpu/sim/decode/basic_blocks.h"
#include "gpu/sim/decode/locals.h"

namespace gridlens::sim {
namespace {

/// The sizes with which ptxas lays frames out for compute capability 9.0.
constexpr u32 return_address_bytes = 8, smallest_frame = 16, frame_alignment = 8;

bool is_direct_call(const Op& op) { return op.flow == Flow::Call && !op.address; }

/// The optimiser may inline functions that call each other into one, so only the calls that go back in the module
/// count.
bool closes_cycle(const ptx::Graph& calls, u32 caller, u32 callee) {
    return callee <= caller && ptx::reachable(calls, {&callee, 1})[caller];
}

/// The ops that may run after the one at `at`, in their order.
std::vector<const Op*> ops_after(const Routine& routine, u32 at) {
    const std::vector<bool> reached = ptx::reachable(flow_graph(routine.ops), std::array{at + 1});
    std::vector<const Op*> ops;
    for (std::size_t next = 0; next < routine.ops.size(); ++next) {
        if (reached[next]) ops.push_back(&routine.ops[next]);
    }
    return ops;
}

/// Whether nothing follows the call but to return its result, at most after one kind of associative integer arithmetic.
bool can_become_loop(const CallSite& call, std::span<const Op* const> later) {
    std::set<u32> results;
    for (const ParameterSlot& slot : call.results) results.insert(slot.word);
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
        if (op->source->is_any({"mov", "ld", "st", "setp", "selp", "not", "and"})) continue;
        if (op->type.is_float()) return false;
        if (opcode == "cvt") continue;
        if (!op->source->is_any({"add", "sub", "mul", "or", "xor"})) return false;
        arithmetic.insert(opcode == "sub" ? "add" : opcode);
    }
    return arithmetic.size() <= 1;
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

ptx::Graph call_graph(const DecodedKernel& code) {
    ptx::Graph callees(code.routines.size());
    for (std::size_t caller = 0; caller < callees.size(); ++caller) {
        for (const Op& op : code.routines[caller].ops) {
            if (is_direct_call(op)) callees[caller].push_back(code.routines[caller].calls[op.target].function);
        }
    }
    return callees;
}

bool has_recursion(const DecodedKernel& code) {
    const ptx::Graph calls = call_graph(code);
    for (u32 caller = 0; caller < calls.size(); ++caller) {
        if (std::ranges::any_of(calls[caller], [&](u32 callee) { return closes_cycle(calls, caller, callee); }))
            return true;
    }
    return false;
}

void estimate_stack_use(DecodedKernel& code, const DecodedKernel& plain) {
    const ptx::Graph calls = call_graph(plain);
    for (u32 number = 0; number < plain.routines.size(); ++number) {
        const Routine& routine = plain.routines[number];
        std::optional<Liveness> liveness;
        for (u32 at = 0; at < routine.ops.size(); ++at) {
            const Op& op = routine.ops[at];
            if (!is_direct_call(op) || !closes_cycle(calls, number, routine.calls[op.target].function)) continue;
            if (!liveness) liveness.emplace(routine);
            code.routines[number].calls[op.target].stack_bytes = least_frame_bytes(routine, *liveness, at);
        }
    }
}

}  // namespace gridlens::sim
