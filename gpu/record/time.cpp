#include "gpu/record/time.h"

#include <bit>

namespace gridlens {
namespace {

// The shuffle is a Feistel network over the smallest even number of bits that holds every rank, applied again
// until the result is a rank. The network needs no table, so a shader can evaluate it for any one of 2^28 blocks.
constexpr u32 rounds = 4;

u32 scramble(u32 half, u32 seed, u32 round) {
    const auto& [a, b, c, d] = shuffle_multipliers;
    u32 x = (half + 1) * a + seed * b + round * c;
    x = (x ^ (x >> 15)) * d;
    return x ^ (x >> 13);
}

u32 walk(u32 value, u32 blocks, u32 seed, bool inverse) {
    if (seed == 0 || blocks < 2) return value;
    const u32 bits = (static_cast<u32>(std::bit_width(blocks - 1)) + 1) / 2;
    const u32 mask = (1U << bits) - 1;
    do {
        u32 high = value >> bits;
        u32 low = value & mask;
        for (u32 step = 0; step < rounds; ++step) {
            const u32 round = inverse ? rounds - 1 - step : step;
            if (round % 2 == 0) high ^= scramble(low, seed, round) & mask;
            if (round % 2 == 1) low ^= scramble(high, seed, round) & mask;
        }
        value = high << bits | low;
    } while (value >= blocks);
    return value;
}

}  // namespace

u32 position_of(Order order, u32 block, u32 blocks) { return walk(block, blocks, order.seed, false); }

u32 block_at(Order order, u32 position, u32 blocks) { return walk(position, blocks, order.seed, true); }

}  // namespace gridlens
