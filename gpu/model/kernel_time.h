// How long a launch takes on a GPU, from the work that its warps do. Events, a program's clocks, the timeline and the
// speed view all take a kernel's time from here.
#pragma once

#include "gpu/launch/launch.h"
#include "gpu/model/occupancy.h"

namespace gridlens::model {

/// Cycles until a load that misses the L1 cache has its value: from the L2 cache, and from memory.
inline constexpr u32 l2_latency = 290, memory_latency = 690;

/// What a launch does, whichever GPU runs it. Capture files hold these.
struct KernelWork {
    u64 blocks = 1;
    BlockNeeds block = {.threads = 1};

    // Sums over all warps.
    u64 instructions = 0;  ///< of machine code
    u64 special = 0;       ///< those for the special function units, such as a sine or a conversion
    u64 doubles = 0;       ///< those that work on doubles
    u64 l1_cycles = 0;     ///< one for each wavefront of shared memory, and for each cache line of a request
    u64 l2_cycles = 0;     ///< for the sectors that pass between the SMs and the L2 cache

    u64 bytes_read = 0, bytes_written = 0;  ///< of global memory, each once, in the units in which memory moves them
    u64 atomic_cycles = 0;                  ///< of the atomics that queue for the busiest place in global memory

    // How long a block takes when it has an SM to itself, and finds all its data in the L2 cache.
    u64 block_cycles = 0, longest_block_cycles = 0;
    u64 waiting_cycles = 0;  ///< the part of `block_cycles` in which it waits for that cache

    bool operator==(const KernelWork&) const = default;
};

/// The work of a launch that is not measured: it streams through these bytes, and does nothing else.
KernelWork streaming_work(const LaunchShape& shape, u64 bytes);
/// The work of a well-tuned library call, such as one of cuBLAS. A multiply-add is two `operations`.
KernelWork library_work(u64 operations, u64 bytes, bool doubles);
/// The work of another number of the same blocks.
KernelWork with_blocks(KernelWork work, u64 blocks);

struct KernelTime {
    double nanoseconds = 0;  ///< from the start of the first block to the end of the last
    double share = 0;        ///< of the GPU, from 0 to 1, that other kernels cannot use meanwhile
};

KernelTime kernel_time(const KernelWork& work, const GpuModel& gpu);

}  // namespace gridlens::model
