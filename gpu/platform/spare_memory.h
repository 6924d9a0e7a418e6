// How much of this computer's memory is free, for refusing work before it allocates.
#pragma once

#include "gpu/base/numbers.h"

namespace gridlens {

/// The least of what the system has to spare and what a container allows, in bytes.
u64 spare_memory();

/// Whether this computer has `bytes` of memory to spare.
bool has_room(u64 bytes);

}  // namespace gridlens
