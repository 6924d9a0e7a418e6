// Reads one lane's source variables out of a frame. Reading is cheap, and turning them into text can wait.
#pragma once

#include "gpu/record/trace.h"
#include "gpu/sim/executor.h"

namespace gridlens::sim {

struct RawVariables {
    const Routine* routine = nullptr;
    std::vector<std::byte> bytes;  ///< for each Local: its ValueState, then its value
};

/// The code that a step or a tick ran.
struct StatementRange {
    u32 line = 0;
    u32 first = 0, last = 0;  ///< places in the function's body

    void add(const StopPoint& point) {
        first = std::min(first, point.statement);
        last = std::max(last, point.statement);
    }
};

void read_variables(const Warp& warp, const CallFrame& frame, u32 lane, RawVariables& into);

/// The variables that have been declared by the range's line and are in scope in the range, less any that another
/// hides. With no range: those that were ever given a value, and of two with one name, the later.
std::vector<VariableValue> variables_in(std::optional<StatementRange> statements, const RawVariables& raw,
                                        const Executor& executor);

}  // namespace gridlens::sim
