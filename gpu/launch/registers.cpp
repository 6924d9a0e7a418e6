#include "gpu/launch/registers.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"

namespace gridlens {

u32 block_limit_for(u32 registers) {
    // An SM has four register files. A warp lives in one of them, and its threads get their registers in eights.
    constexpr u64 files = 4, file_registers = 16384, step = 8, most_threads = 1024;
    const u64 warp_registers = ceil_div(std::max(registers, 1U), step) * step * warp_size;
    return static_cast<u32>(std::min(file_registers / warp_registers * files * warp_size, most_threads));
}

std::optional<Refusal> register_refusal(u64 block_threads, u32 registers) {
    const u32 limit = block_limit_for(registers);
    if (registers == 0 || block_threads <= limit) return std::nullopt;
    return Refusal{fmt::format("The block has {}, and each takes {} registers in an optimised build for an H100. A "
                               "block's 65,536 registers allow {} such threads at most. Use a smaller block, or give "
                               "the kernel __launch_bounds__({}).",
                               counted(block_threads, "thread"), registers, grouped(limit), block_threads),
                   "cudaErrorLaunchOutOfResources"};
}

}  // namespace gridlens
