// Runs loads, stores and atomics. Each is checked against the array that it is aimed at, and sent to the listeners.
#pragma once

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

void run_load(const Op& op, OpContext& context);
void run_store(const Op& op, OpContext& context);
void run_atomic(const Op& op, OpContext& context);

// These three handle what differs in the stack and in shared memory, and leave all other accesses to those above.
void load_anywhere(const Op& op, OpContext& context);
void store_anywhere(const Op& op, OpContext& context);
void atomic_anywhere(const Op& op, OpContext& context);

}  // namespace gridlens::sim
