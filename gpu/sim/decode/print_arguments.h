// What each call of printf passes. PTX only has a pointer to the values, so this looks at the stores before the call.
#pragma once

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// Fills in the routine's `print_arguments`.
void find_print_arguments(Routine& routine);

}  // namespace gridlens::sim
