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

}  // namespace gridlens::sim
