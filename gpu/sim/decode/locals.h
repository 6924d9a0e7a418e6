// Ties a function's decoded ops to its source variables, for the checks that name them.
#pragma once

#include <map>

#include "gpu/sim/decode/decoder.h"

namespace gridlens::sim {

/// By word of the frame: the variables whose value the register that starts there holds at some time.
using RegisterVariables = std::multimap<u32, const ptx::SourceVariable*>;

/// Fills in what the routine knows of its source and its stack, and tags the pointers to its local arrays. Call this
/// after the function's last statement, while its names are still in scope.
RegisterVariables describe_locals(Decoder& decoder);

/// If the op makes a pointer to something in the frame: that thing's offset.
std::optional<u32> frame_offset_taken(const Op& op);

}  // namespace gridlens::sim
