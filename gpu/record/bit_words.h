// For sets that keep a bit for each byte of an array, 64 to a word, or for each lane of a warp.
#pragma once

#include <algorithm>
#include <bit>

#include "gpu/base/numbers.h"

namespace gridlens {

/// Calls `each(word, mask)` for the words that hold a range's bits.
template <class Each>
[[gnu::always_inline]] inline void for_each_word(u64 first, u64 bytes, const Each& each) {
    for (const u64 end = first + bytes; first < end;) {
        const u64 bits = std::min(64 - first % 64, end - first);
        each(first / 64, ~u64{0} >> (64 - bits) << first % 64);
        first += bits;
    }
}

/// Without the popcnt instruction, counting is slow enough to be worth avoiding.
inline u64 ones(u64 word) { return word == 0 ? 0 : word == ~u64{0} ? 64 : std::popcount(word); }
inline u32 lane_count(u32 lanes) { return lanes == ~0U ? 32 : static_cast<u32>(std::popcount(lanes)); }

}  // namespace gridlens
