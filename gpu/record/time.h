// A point in one possible order of a launch. A GPU promises no order; this one is chosen, to step through.
#pragma once

#include <algorithm>
#include <array>

#include "gpu/base/numbers.h"

namespace gridlens {

/// Blocks run in waves of `together`. Within a wave the warps get time slices in rotation: warp 0 of each block, then
/// warp 1 of each, and so on. A time slice lasts until the warp ends, waits at a barrier or yields in a loop that
/// waits. If a whole wave waits for global memory to change, later blocks join it.
struct Order {
    u32 seed = 0;  ///< 0 is rank order; any other value shuffles the blocks
    u32 together = 1;
    bool operator==(const Order&) const = default;
};

/// `wave` waves are finished, and `tick` ticks of the next. In one tick, one warp runs one source line.
struct Time {
    u64 wave = 0, tick = 0;
    auto operator<=>(const Time&) const = default;
};

inline constexpr std::array<u32, 4> shuffle_multipliers = {0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x2c1b3c6d};

/// Where the block of this rank comes in the order, among `blocks`. The shaders do the same calculation.
u32 position_of(Order order, u32 block, u32 blocks);

/// The rank of the block at this position of the order: the inverse of position_of().
u32 block_at(Order order, u32 position, u32 blocks);

constexpr u64 wave_count(Order order, u64 blocks) { return ceil_div(blocks, order.together); }

/// How many blocks are finished when `wave` waves are.
constexpr u64 blocks_before(Order order, u64 wave, u64 blocks) {
    return std::min(blocks, saturating_mul(wave, order.together));
}

}  // namespace gridlens
