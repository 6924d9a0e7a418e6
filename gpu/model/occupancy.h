// A GPU's published numbers, and how full one of its SMs gets with a kernel's blocks.
#pragma once

#include <string>
#include <vector>

#include "gpu/launch/occupancy.h"

namespace gridlens::model {

/// The defaults are those of an H100.
struct GpuModel {
    std::string id = "h100", name = "H100 (Hopper)";
    int major = 9, minor = 0;
    u32 threads = SmLimits().threads;  ///< on an SM
    u64 shared_bytes = SmLimits().shared_bytes, opt_in_bytes = SmLimits().opt_in_bytes,
        reserved_bytes = SmLimits().reserved_bytes;
    u32 sms = 132;
    u32 lanes = 128;  ///< for FP32, on an SM
    u64 l2_bytes = 50 << 20;
    // At their peaks. The link to the host carries as much each way.
    double clock_hertz = 1980e6, memory_bytes_per_second = 3350e9, link_bytes_per_second = 64e9;

    /// 90 for compute capability 9.0.
    int capability() const { return major * 10 + minor; }
    bool operator==(const GpuModel&) const = default;
};

/// What a block needs. A block with more than 48 KiB of shared memory is taken to have opted in to that.
struct BlockNeeds {
    u32 threads = 0;    ///< 1 to 1,024
    u32 registers = 0;  ///< for each thread
    u32 shared_bytes = 0;
    bool operator==(const BlockNeeds&) const = default;
};

struct Occupancy : SmResources {
    u32 blocks = 0, warps = 0, most_warps = 0;
    std::vector<std::string> limits;  ///< all that allow no further block: "warps", "registers", "shared", "blocks"
};

/// Throws Unsupported for an unknown compute capability.
Occupancy occupancy_of(const GpuModel& gpu, BlockNeeds block);

}  // namespace gridlens::model
