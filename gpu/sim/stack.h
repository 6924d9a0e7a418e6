// A thread's stack: which part of it a pointer may reach, and which variable lies there.
#pragma once

#include "gpu/sim/executor.h"

namespace gridlens::sim {

/// A local array, or else all of the stack that is in use.
struct StackRange {
    u32 array = 0;  ///< which of Executor::arrays()
    i64 begin = 0, end = 0;

    bool holds(i64 offset, u32 bytes) const { return begin <= offset && offset + bytes <= end; }
};

StackRange tagged_stack_range(const OpContext& context, i64 tagged);

/// What a pointer is aimed at, given its offset in the stack's window. The range is empty for an array whose call has
/// returned.
inline StackRange stack_range(const OpContext& context, i64 tagged) {
    if (tag_of(tagged) != 0) return tagged_stack_range(context, tagged);
    return {context.executor.arrays().special(SpecialArray::Stack), 0, context.frame->local_end};
}

/// A variable, and where in the stack it starts.
struct PlacedVariable {
    const ptx::SourceVariable* source = nullptr;
    i64 begin = 0;
    bool in_user_file = false;
};

/// The variable that has this byte of the stack; none if the byte belongs to one of the compiler's temporaries.
std::optional<PlacedVariable> variable_at(const CallFrame& frame, i64 offset);

}  // namespace gridlens::sim
