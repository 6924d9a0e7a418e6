// The optimised compile: what a release build would run, and the registers that it takes on a given GPU.
// It is cached as to_ptx() is, and likewise no text of the user's reaches a command line.
#pragma once

#include "gpu/compile/compiler.h"

namespace gridlens::compile {

/// What ptxas gives one kernel.
struct Usage {
    u32 registers = 0;     ///< of a thread
    u32 shared_bytes = 0;  ///< of a block, without the dynamic part
    u32 spill_bytes = 0;   ///< of a thread's stores to local memory, for want of registers
    u32 local_bytes = 0;   ///< of a thread's stack frame
    bool operator==(const Usage&) const = default;
};

/// The H100's, for which Gridlens counts registers where no GPU is chosen.
inline constexpr int modelled_capability = 90;

/// Whether it is worth an optimised compile to learn if such a block has too few registers. `module` is the -G one.
/// It is false for a block of up to 256 threads, and for a short kernel with no loop.
bool may_lack_registers(const ptx::Module& module, std::string_view entry, u64 block_threads);

/// As to_ptx(), but without -G: it has line numbers and no DWARF. Kernels have the same names in both.
std::string to_optimised_ptx(const Source& source, const std::filesystem::path& cache, Control& control);

/// What `ptxas -v` says of `ptx`. `capability` is 90 for compute capability 9.0.
/// Throws Unsupported where there is no nvcc, or where ptxas refuses the code or does not know that GPU.
std::string usage_report(std::string_view ptx, int capability, const std::filesystem::path& cache, Control& control);

/// Reads such a report. None if it has no kernel of that PTX name.
std::optional<Usage> usage_in(std::string_view report, std::string_view entry);

/// Names for the two results, the same on every machine.
std::string optimised_key(const Source& source);
std::string usage_key(std::string_view ptx, int capability);

}  // namespace gridlens::compile
