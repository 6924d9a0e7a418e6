// What the instrumenter must know of a kernel before it rewrites it: its functions, lines and arrays.
//
// Arrays are numbered: most_buffers for the job's buffers, then the module's __device__ and __constant__ variables,
// then the kernel's shared arrays, then its local arrays, once for each depth of recursion.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "gpu/device/kernels/layout.h"
#include "gpu/ptx/program.h"

namespace gridlens::device {

struct ArrayInfo {
    std::string name;  ///< in the source
    MemorySpace space = MemorySpace::Global;
    u64 bytes = 0;
    u32 element_bytes = 1;
    u64 offset = 0;        ///< among the module's variables, in the block's shared memory, or from the Thread
    bool dynamic = false;  ///< `extern __shared__`: the launch gives its size
};

/// The module's __device__ and __constant__ variables, which keep their values from launch to launch.
struct Statics {
    std::vector<ArrayInfo> arrays;  ///< from number most_buffers on
    std::map<std::string, u32> numbers;
    std::vector<std::byte> image;  ///< their first values
};

/// Throws Unsupported where there are too many.
Statics lay_out_statics(const ptx::Program& program);

struct KernelAnalysis {
    std::vector<const ptx::Function*> functions;  ///< the kernel first
    /// The user's line that leads to each function, for messages about library code.
    std::map<std::string, u32> call_lines;
    std::set<std::pair<std::string, std::string>> recursive_calls;  ///< caller and callee
    bool has_warp_operations = false;
    bool loops = false;  ///< it may branch backwards, or recurse

    std::vector<u32> lines;  ///< by slot
    u32 line_words = 0;

    std::vector<ArrayInfo> arrays;  ///< from number `first_shared` on
    /// By function and PTX name; the function is empty for a variable of the module. A local's is that at depth 0.
    std::map<std::pair<std::string, std::string>, u32> numbers;
    u32 first_shared = 0, local_count = 0;
    u64 static_shared_bytes = 0;  ///< the dynamic part follows
    u64 thread_bytes = 0;         ///< a Thread and all that follows it

    u32 most_depth = 0;
    u64 stack_bytes = 0;  ///< to reserve for recursion

    u32 slot_of(u32 line) const;
    const ArrayInfo& array(u32 number) const { return arrays[number - first_shared]; }
};

/// The stack that recursive calls may use.
inline constexpr u32 recursion_bytes = 8 << 10;

/// Throws Unsupported for a kernel past the engine's limits.
KernelAnalysis analyse_kernel(const ptx::Program& program, const Statics& statics, const ptx::Function& kernel);

/// The name that a call instruction calls: a register's, if the call is through a pointer.
const std::string& callee_of(const ptx::Instruction& call);

/// A shuffle, a vote, a match or __syncwarp().
bool is_warp_operation(const ptx::Instruction& instruction);

}  // namespace gridlens::device
