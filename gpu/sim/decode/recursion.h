// How much stack recursion takes on a GPU. The driver makes room for all other calls by itself.
//
// Students run optimised builds, whose frames are much smaller than those of -G code. So this is a lower bound for such
// a build: the return address, the values that are needed after the call, and the arrays that are used after it. A call
// that the optimiser can turn into a loop takes nothing.
#pragma once

#include "gpu/ptx/control_flow.h"
#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// The routines that each calls by name.
ptx::Graph call_graph(const DecodedKernel& code);

bool has_recursion(const DecodedKernel& code);

/// Sets CallSite::stack_bytes in `code`. `plain` is the same kernel in DecodeMode::Plain, and may be `code` itself.
void estimate_stack_use(DecodedKernel& code, const DecodedKernel& plain);

}  // namespace gridlens::sim
