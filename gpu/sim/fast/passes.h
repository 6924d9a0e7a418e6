// The passes of the optimiser, in their order. Each keeps what optimiser.h promises.
//
// From propagate_values() on, ops keep their places. One that goes becomes an op that does nothing, with its mark and
// its weight, and the last step of optimise() takes those out.
#pragma once

#include "gpu/sim/decode/basic_blocks.h"

namespace gridlens::sim {

/// Puts the ops of short functions in place of their calls, and empties the routines that nothing calls any more.
void inline_calls(DecodedKernel& code);

/// Makes ops read the originals of copies, leaves to the prologue what is the same all through a launch, and joins the
/// scaling of an index to its access.
void propagate_values(DecodedKernel& code, Routine& routine, DecodeMode mode);

/// Takes out the ops whose results nothing needs, and lets an op write where its result would have been copied to.
void remove_dead_ops(Routine& routine);

/// Packs the frame. The values that stay within a basic block share a few rows, which are `scratch`.
void pack_registers(Routine& routine);

/// Whether all that the op does is to work out each lane's results from that lane's operands and the arguments.
bool only_calculates(const Op& op);
/// Whether the op copies a register to one of the same width.
bool is_plain_copy(const Op& op);
/// What is left of an op that goes.
Op emptied(const Op& op);

/// A new row of the constants, for the prologue to fill in.
Ref add_constant_row(DecodedKernel& code, Width width);

}  // namespace gridlens::sim
