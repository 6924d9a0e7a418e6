#include "gpu/sim/stack.h"

namespace gridlens::sim {

StackRange tagged_stack_range(const OpContext& context, i64 tagged) {
    const Executor& executor = context.executor;
    const std::vector<LocalArray>& arrays = executor.code().local_arrays;
    const u64 number = tag_of(tagged) - 1;
    std::optional<StackRange> innermost;
    // In a recursion, each call has the array.
    for (const CallFrame* frame = context.frame; frame != nullptr && number < arrays.size(); frame = frame->caller) {
        if (frame->routine != arrays[number].routine) continue;
        const i64 begin = i64{frame->local_start} + arrays[number].offset;
        const StackRange range = {executor.arrays().first_local() + static_cast<u32>(number), begin,
                                  begin + static_cast<i64>(arrays[number].array.bytes)};
        if (range.holds(stack_offset_of(tagged), 1)) return range;
        if (!innermost) innermost = range;
    }
    return innermost.value_or(StackRange{executor.arrays().special(SpecialArray::Stack)});
}

std::optional<PlacedVariable> variable_at(const CallFrame& frame, i64 offset) {
    const CallFrame* owner = &frame;
    while (owner->caller != nullptr && offset < owner->local_start) owner = owner->caller;
    for (const StackVariable& variable : owner->routine->stack_variables) {
        const i64 begin = i64{owner->local_start} + variable.offset;
        if (begin <= offset && offset < begin + variable.bytes)
            return PlacedVariable{variable.source, begin, owner->routine->in_user_file};
    }
    return std::nullopt;
}

void report_local_atomic(const Op& op, const OpContext& context, const Row<i64>& tagged, u32 lanes) {
    Fault fault = {.kind = FindingKind::InvalidAtomic,
                   .space = MemorySpace::Local,
                   .thread = context.thread(first_lane(lanes)),
                   .operation = Operation::Atomic,
                   .line = context.line(op)};
    const i64 offset = stack_offset_of(tagged[first_lane(lanes)]);
    if (const auto variable = variable_at(*context.frame, offset)) {
        fault.array = variable->source->name;
        fault.index = (offset - variable->begin) / variable->source->type.bytes;
    }
    context.executor.report(fault);
}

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

}  // namespace gridlens::sim
