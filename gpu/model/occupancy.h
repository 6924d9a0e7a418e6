// How many blocks fit on one SM at a time, by the CUDA toolkit's own calculator. It needs no GPU.
#pragma once

#include <string>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::model {

struct GpuModel {
    std::string id, name;  ///< "h100", "H100 (Hopper)"
    int major = 0, minor = 0;
    u32 threads = 0;  ///< on an SM
    u64 shared_bytes = 0, opt_in_bytes = 0, reserved_bytes = 0;
    u32 sms = 0;
    u32 lanes = 0;  ///< for FP32, on an SM
    u64 l2_bytes = 0;
    // At their peaks. The link to the host carries as much each way.
    double clock_hertz = 0, memory_bytes_per_second = 0, link_bytes_per_second = 0;

    /// 90 for compute capability 9.0.
    int capability() const { return major * 10 + minor; }
};

inline constexpr u32 registers_per_sm = 65536;

/// What a block needs. It has opted in to its shared memory, if that is more than 48 KiB.
struct BlockNeeds {
    u32 threads = 0;    ///< 1 to 1,024
    u32 registers = 0;  ///< for each thread
    u32 shared_bytes = 0;
};

/// One of the four things that an SM can run out of.
struct Resource {
    u32 capacity = 0;  ///< of an SM
    u32 each = 0;      ///< what a block takes, rounded up as the SM allocates it
    u32 blocks = 0;    ///< how many it alone would allow; very many if a block takes none
};

struct Occupancy {
    u32 blocks = 0, warps = 0, most_warps = 0;
    std::vector<std::string> limits;  ///< all that allow no further block: "warps", "registers", "shared", "blocks"
    Resource warp_slots, registers, shared, block_slots;
};

/// Throws Unsupported for a GPU that the toolkit does not know.
Occupancy occupancy_of(const GpuModel& gpu, BlockNeeds block);

}  // namespace gridlens::model
