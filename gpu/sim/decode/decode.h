// Turns a kernel's PTX, and that of all that it may call, into ops that the simulator can run.
#pragma once

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// Decodes the kernel on first use. The result is kept while the program lives. Any thread may call this.
const DecodedKernel& decoded_kernel(const std::shared_ptr<const ptx::Program>& program, const std::string& entry,
                                    DecodeMode mode);

/// The fastest mode that this processor can run.
DecodeMode fastest_mode();

/// A __device__, __constant__ or __shared__ variable as the source declares it.
Array array_of(const ptx::Program& program, const ptx::Variable& variable);

/// The address of a __device__ or __constant__ variable, or of a function.
std::optional<u64> symbol_address(const ptx::Module& module, const std::string& name);

}  // namespace gridlens::sim
