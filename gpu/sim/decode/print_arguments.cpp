#include "gpu/sim/decode/print_arguments.h"

#include "gpu/sim/decode/locals.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// The op that made the pointer to the values. Calls share one buffer, and often one pointer to it.
const Op* pointer_maker(const Op& print, std::span<const Op> before) {
    Ref pointer = print.from[1];
    for (auto op = before.rbegin(); op != before.rend(); ++op) {
        if (op->to[0] != pointer) continue;
        if (op->run != run_copy || op->from[0].bank != Bank::Frame) return &*op;
        pointer = op->from[0];
    }
    return nullptr;
}

/// `before` has the ops that come before the call.
std::optional<std::vector<PrintArgument>> arguments_of(const Op& print, std::span<const Op> before) {
    std::vector<PrintArgument> arguments;
    const Op* const maker = pointer_maker(print, before);
    // A call that passes nothing has a null pointer.
    if (maker != nullptr && maker->run == run_copy) return arguments;
    const std::optional<u32> start = maker != nullptr ? frame_offset_taken(*maker) : std::nullopt;
    for (auto op = before.rbegin(); start && op != before.rend() && op->flow == Flow::Next && op->run != run_printf;
         ++op) {
        if (op->run != store_anywhere) continue;
        const i64 offset = op->offset - *start;
        const bool in_order = offset >= 0 && (arguments.empty() || offset < arguments[0].offset);
        if (!in_order || !op->source->operands[0].name.starts_with("%SP")) break;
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
