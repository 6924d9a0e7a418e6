// What a kernel's accesses and branches can depend on, from its text alone. An input that is not listed has no effect.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "gpu/launch/launch.h"
#include "gpu/ptx/program.h"

namespace gridlens::ptx {

// A set of inputs is a u32 of these bits.
constexpr u32 thread_index_input(int axis) { return 1U << axis; }
constexpr u32 block_index_input(int axis) { return 1U << (3 + axis); }
/// Whatever else may tell threads apart: a lane's number, a clock, the answer of an atomic.
inline constexpr u32 other_input = 1U << 6;

/// Only in Dependence::store_addresses: a value from memory, or a quotient or remainder, which many threads may share.
inline constexpr u32 scattering_input = 1U << 9;

/// The inputs that are not the same for all the threads of a launch.
u32 varying_inputs(const LaunchShape& shape);

/// A kernel's dependence leaves out what a thread does to its own stack.
struct Dependence {
    u32 addresses = 0, values = 0, branches = 0;  ///< inputs; `values` are those of what the kernel stores
    bool loops = false;
    std::set<u32> barriers;                     ///< the user's lines with a barrier; 0 for library code
    std::optional<int> block_index_times_grid;  ///< an axis along which blockIdx is multiplied by gridDim
    /// By line of the user's source that has a plain store: the opcode that made the value; empty if there are several.
    std::map<u32, std::string> stores;
    std::map<u32, u32> store_addresses;  ///< by the same lines: the inputs of those stores' addresses
    /// The constants that an index is compared with, as in `i < 1000`, and that index's inputs.
    std::map<u64, u32> bounds;
};

/// `entry` is one of the program's kernels. The answer is kept while the program lives. Any thread may call it.
const Dependence& dependence_of(const std::shared_ptr<const Program>& program, const std::string& entry);

}  // namespace gridlens::ptx
