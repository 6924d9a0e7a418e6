// The table of PTX instructions, and the kernel that tries each form of one.
#pragma once

#include <map>
#include <string_view>

#include "tests/instructions/trial.h"

namespace gridlens::test {

struct Forms {
    /// "add<|.sat>.s32" stands for add.s32 and add.sat.s32. Operands may follow; otherwise they are `d,a,b...`.
    std::string pattern;

    /// A letter for each result (registers d and e), then "=", then one for each operand (a, b, c and f):
    /// `t` has the instruction's first type, `s` its second and `w` twice the first's size; `h`, `u` and `l` are
    /// integers of 16, 32 and 64 bits; `n` is a count, `r` an angle and `p` a predicate.
    std::string_view registers;

    /// PTX around the instruction, which is `$`. `#` is its first type, `~` that type's bits, and `@` the generic
    /// address of the cell that it names. Each thread has a cell of 16 bytes that holds a and b at in_global, in_shared
    /// and in_local, whose generic addresses are to_global, to_shared and to_local. `group` is the mask of every third
    /// lane.
    std::string_view context = "$";

    std::optional<Tolerance> tolerance;
};

/// By family.
const std::map<std::string, std::vector<Forms>>& instruction_table();

std::vector<Trial> trials_of(const std::vector<Forms>& table);

}  // namespace gridlens::test
