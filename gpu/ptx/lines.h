// Which instructions stand for a line of the user's source. Both engines count a line's threads by this rule.
//
// nvcc gives the `mov` and `bra` that close a loop or a branch the location of whatever was printed before them, so
// a `mov` and an unconditional `bra` do not count. The exception is a run of one location that has nothing else
// (`return;`, `break;`, `x = y;`): its first instruction counts.
#pragma once

#include <vector>

#include "gpu/ptx/module.h"

namespace gridlens::ptx {

/// For each statement of the body: the user's line that it counts for, or 0.
std::vector<u32> counted_lines(const Module& module, const Function& function);

/// The same, keeping only the first of the statements that always run together: a thread has run a line if it
/// reached a statement marked with it. A mark never splits a call's scope: it is on the OpenScope before it.
std::vector<u32> line_marks(const Module& module, const Function& function);

}  // namespace gridlens::ptx
