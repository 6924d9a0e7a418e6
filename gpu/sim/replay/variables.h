// Reads one lane's source variables out of a frame. Reading is cheap, and turning them into text can wait.
#pragma once

#include "gpu/record/trace.h"
#include "gpu/sim/machine.h"

namespace gridlens::sim {

struct RawVariables {
    const Routine* routine = nullptr;
    std::vector<std::byte> bytes;  ///< for each Local: its Knowledge, then its value
};

/// The code that a step or a tick ran.
struct Stretch {
    u32 line = 0;
    u32 first = 0, last = 0;  ///< places in the function's body

    void add(const Note& note) {
        first = std::min(first, note.statement);
        last = std::max(last, note.statement);
    }
};

void read_variables(const Warp& warp, const Frame& frame, u32 lane, RawVariables& into);

/// Those that have been declared by the stretch's line and are in scope in it, less any that another hides.
std::vector<VariableValue> variables_in(Stretch stretch, const RawVariables& raw, const Machine& machine);

/// Those that were ever given a value. Of two with one name, the later.
std::vector<VariableValue> variables_given_values(const RawVariables& raw, const Machine& machine);

}  // namespace gridlens::sim
