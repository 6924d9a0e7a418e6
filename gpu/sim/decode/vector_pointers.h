// A float4 must lie at a multiple of 16 bytes. An optimised build relies on that, and loads neighbouring fields at
// once. -G code loads them one by one, so the accesses alone do not show that a pointer to such a type is misaligned.
#pragma once

#include "gpu/sim/decode/locals.h"

namespace gridlens::sim {

/// Adds a check of the pointer before each access to a field of one of CUDA's vector types.
void watch_vector_pointers(Decoder& decoder, const RegisterVariables& variables);

}  // namespace gridlens::sim
