#include "gpu/launch/occupancy.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "gpu/base/text.h"

namespace gridlens {
namespace {

constexpr u32 no_limit = INT32_MAX;
/// An SM's registers are in four files, and all the registers of a warp are in one of them.
constexpr u32 register_files = 4, file_registers = 16384;

/// A thread gets its registers in eights.
u32 warp_registers(u32 registers) { return static_cast<u32>(ceil_div(registers, 8)) * 8 * warp_size; }

u32 warps_with_room_for(u32 registers) { return file_registers / warp_registers(registers) * register_files; }

u32 block_slots_of(int capability) {
    const auto is = [capability](std::initializer_list<int> list) { return std::ranges::count(list, capability) != 0; };
    if (is({75, 86, 87, 88})) return 16;
    if (is({89, 101, 110, 120, 121})) return 24;
    if (is({70, 72, 80, 90, 100, 103})) return 32;
    throw Unsupported(fmt::format("Gridlens does not know how many blocks fit on an SM of compute capability {}.{}.",
                                  capability / 10, capability % 10));
}

}  // namespace

SmResources sm_resources(const SmLimits& sm, u32 block_threads, u32 registers, u64 shared_bytes) {
    const auto warps = static_cast<u32>(ceil_div(block_threads, warp_size));
    const u32 warp_slots = sm.threads / warp_size, block_slots = block_slots_of(sm.capability);
    const u64 step = sm.capability < 80 ? 256 : 128, shared = ceil_div(shared_bytes + sm.reserved_bytes, step) * step;
    const u64 by_shared = shared_bytes > sm.opt_in_bytes ? 0 : shared == 0 ? no_limit : sm.shared_bytes / shared;
    return {{warp_slots, warps, block_threads > most_block_threads ? 0 : warp_slots / warps},
            {register_files * file_registers, warps * warp_registers(registers),
             registers == 0 ? no_limit : warps_with_room_for(registers) / warps},
            {static_cast<u32>(sm.shared_bytes), static_cast<u32>(shared), static_cast<u32>(by_shared)},
            {block_slots, 1, block_slots}};
}

u64 resident_blocks(const LaunchShape& shape, u64 shared_bytes, u32 registers) {
    const SmResources sm = sm_resources({}, static_cast<u32>(shape.block.count()), registers, shared_bytes);
    return u64{h100_sms} * std::max(sm.resident_blocks(), 1U);
}

u32 block_limit_for(u32 registers) {
    return std::min(warps_with_room_for(std::max(registers, 1U)) * warp_size, most_block_threads);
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
