#include "gpu/sim/print_arguments.h"

#include <algorithm>

#include "gpu/sim/locals.h"
#include "gpu/sim/opcodes.h"

namespace gridlens::sim {
namespace {

/// `before` has the ops that come before the call.
std::optional<std::vector<PrintArgument>> arguments_of(const Op& print, std::span<const Op> before) {
    Ref pointer = print.from[1];
    std::optional<i64> start;
    std::vector<PrintArgument> arguments;
    for (auto op = before.rbegin(); op != before.rend() && op->flow == Flow::Next; ++op) {
        if (!start && op->to[0] == pointer) {
            // A call that passes nothing has a null pointer.
            if (op->run == run_copy && op->from[0].bank == Bank::Constants) return arguments;
            pointer = op->from[0];
            start = frame_offset_taken(*op);
            if (op->run != run_copy && !start) break;
        }
        if (!start || op->run != store_anywhere) continue;
        const i64 offset = op->offset - *start;
        if (offset < 0 || (!arguments.empty() && offset >= arguments[0].offset)) break;
        for (u32 part = op->count; part-- > 0;)
            arguments.insert(arguments.begin(), {static_cast<u32>(offset) + part * op->type.bytes, op->type});
        if (offset == 0) return arguments;
    }
    return std::nullopt;
}

}  // namespace

void find_print_arguments(Routine& routine) {
    for (std::size_t at = 0; at < routine.ops.size(); ++at) {
        Op& op = routine.ops[at];
        if (op.run != run_printf) continue;
        op.target = static_cast<u32>(routine.print_arguments.size());
        routine.print_arguments.push_back(arguments_of(op, std::span(routine.ops).first(at)));
    }
}

}  // namespace gridlens::sim
