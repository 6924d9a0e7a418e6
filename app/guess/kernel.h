// What can be known about a kernel without running it.
#pragma once

#include <array>
#include <set>

#include "app/guess/host_launch.h"
#include "app/guess/source.h"
#include "gpu/ptx/program.h"

namespace gridlens::guess {

struct PointerParameter {
    std::string name;
    ValueType type;
    std::vector<u64> extents;  ///< {8} for float (*)[8]
};

struct KernelFacts {
    std::string name;
    std::string obstacle;  ///< why a scene cannot launch it; empty if one can

    std::vector<std::string> parameters;     ///< as a reader knows them: "float* a"
    std::vector<PointerParameter> pointers;  ///< each becomes a buffer
    std::vector<std::string> integers;       ///< parameters and their members; each may become a slider
    std::set<std::string> unused;            ///< parameters that its body never names
    std::vector<std::string> arguments;      ///< in terms of those names
    scene::Values multiples;                 ///< integers that it, or the host, asserts to be a multiple of something
    std::set<std::string> remainders;        ///< other integers of which it takes a remainder, as in `n % 4`

    /// By axis, whether the kernel reads threadIdx, blockIdx, blockDim and gridDim.
    std::array<bool, 3> thread{}, block{}, block_size{}, grid_size{};
    bool warp_wide = false;                 ///< the kernel shuffles or votes
    u32 most_threads = most_block_threads;  ///< in a block; fewer under __launch_bounds__
    i64 vector_width = 1;  ///< how many elements one access takes, if the code casts pointers to a type such as float4

    std::vector<std::vector<u64>> shared;  ///< the extents of its fixed __shared__ arrays
    u32 dynamic_element = 0;               ///< the bytes of an element of its extern __shared__ array, if it has one
    u64 most_dynamic_bytes = 0;            ///< that a launch may ask for
    std::vector<i64> constants;            ///< that it names, or multiplies an index by; the largest first
    i64 largest_number = 0;                ///< of those and its literals
    HostLaunch host;

    bool uses(int axis) const { return thread[axis] || block[axis]; }
    int dimensions() const { return uses(2) ? 3 : uses(1) ? 2 : 1; }
    bool has_shared() const { return !shared.empty() || dynamic_element != 0; }
    bool cooperates() const { return warp_wide || has_shared(); }
    /// Whether the kernel reads blockDim along each axis on which it reads threadIdx.
    bool reads_its_size() const;
    /// Whether a GPU launches the kernel with this block.
    bool allows(Dim3 size) const { return size.count() <= most_threads && !refusal_of(LaunchShape{.block = size}); }
};

/// The program's kernels, in the order of the source. `code` is the whole text, with the host code that was not
/// compiled.
std::vector<KernelFacts> kernels_of(const ptx::Program& program, std::string_view code);

}  // namespace gridlens::guess
