// The registers and memory that a kernel takes in an optimised build.
#pragma once

#include <optional>

#include "gpu/ptx/module.h"

namespace gridlens::ptx {

/// What ptxas gives one kernel.
struct Usage {
    u32 registers = 0;     ///< of a thread
    u32 shared_bytes = 0;  ///< of a block, without the dynamic part
    u32 spill_bytes = 0;   ///< of a thread's stores to local memory, for want of registers
    u32 local_bytes = 0;   ///< of a thread's stack frame
    bool operator==(const Usage&) const = default;
};

/// The compute capability of the H100, for which Gridlens counts registers where no GPU is chosen.
inline constexpr int modelled_capability = 90;

/// Whether it is worth an optimised compile to learn if such a block has too few registers. `module` is the -G one.
/// False for a block of up to 256 threads, and for a short kernel with no loop.
bool may_lack_registers(const Module& module, std::string_view entry, u64 block_threads);

/// Reads what `ptxas -v` printed. None if the report has no kernel of that PTX name.
std::optional<Usage> usage_in(std::string_view report, std::string_view entry);

}  // namespace gridlens::ptx
