// How many blocks fit on one SM at a time, by the CUDA toolkit's own calculator. It needs no GPU.
#pragma once

#include <string>
#include <vector>

#include "gpu/core/numbers.h"

namespace gridlens::analysis {

struct GpuModel {
    std::string id, name;  ///< "h100", "H100 (Hopper)"
    int major = 0, minor = 0;
    u32 threads = 0;  ///< on an SM
    u64 shared_bytes = 0, opt_in_bytes = 0, reserved_bytes = 0;
};

/// What a block needs. It has opted in to its shared memory, if that is more than 48 KiB.
struct BlockNeeds {
    u32 threads = 0;    ///< 1 to 1,024
    u32 registers = 0;  ///< for each thread
    u32 shared_bytes = 0;
};

struct Occupancy {
    u32 blocks = 0, warps = 0, most_warps = 0;
    std::vector<std::string> limits;  ///< all that allow no further block: "warps", "registers", "shared", "blocks"
};

/// Throws Unsupported for a GPU that the toolkit does not know.
Occupancy occupancy_of(const GpuModel& gpu, BlockNeeds block);

}  // namespace gridlens::analysis
