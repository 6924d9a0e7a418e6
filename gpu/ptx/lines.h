// Which instructions stand for a line of the user's source. Both engines count a line's threads by this rule.
//
// nvcc gives the *glue* that closes a loop, a branch, an `&&` or a function the location of whatever was printed
// before it, so glue does not count. The exception is a run of one location that has nothing else (`return;`,
// `break;`, `x = y;`): its first instruction counts.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "gpu/ptx/module.h"

namespace gridlens::ptx {

/// Glue is `mov`, `bra`, `ret`, `not.pred` and `st.param`.
bool is_glue(const Instruction& instruction);

/// The labels that the function may jump to. The others are only there for DWARF.
std::set<std::string> branch_targets(const Function& function);

/// For each statement of the body: the user's line that it counts for, or 0.
std::vector<u32> counted_lines(const Module& module, const Function& function);

/// Like counted_lines(), but keeps only the first of the statements that always run together: a thread has run a line
/// if it reached a statement marked with it. A mark never splits a call's scope: it is on the OpenScope before it.
std::vector<u32> line_marks(const Module& module, const Function& function);

}  // namespace gridlens::ptx
