// Variables that live in registers, and that a thread may use before it has set them, as with `float sum;`.
#pragma once

#include "gpu/sim/decode/locals.h"

namespace gridlens::sim {

/// Fills in the routine's `unset_registers`. Call this after the function's branches have their targets.
void find_unset_registers(Decoder& decoder, const RegisterVariables& variables);

/// Adds ops that keep a flag for each such register and its copies, and that tell the listeners when a thread does
/// more with an unset one than to copy it. A routine that has none gets no ops.
void watch_unset_registers(Decoder& decoder);

/// Whether the op calculates this register from the constant that nvcc made of an unset variable.
bool assigns_folded_value(const Op& op, const UnsetRegister& unset);

}  // namespace gridlens::sim
