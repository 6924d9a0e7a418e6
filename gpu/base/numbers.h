// Short names for the fixed-width numbers, and the integer arithmetic that every layer needs.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

namespace gridlens {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

constexpr u64 ceil_div(u64 a, u64 b) { return a / b + (a % b != 0 ? 1 : 0); }

/// Rounds towards minus infinity; `b` is positive.
constexpr i64 floor_div(i64 a, i64 b) { return a / b - (a % b < 0 ? 1 : 0); }

/// a * b, or the largest u64 where that overflows, so that a comparison with a limit stays true.
constexpr u64 saturating_mul(u64 a, u64 b) {
    constexpr u64 most = std::numeric_limits<u64>::max();
    return b != 0 && a > most / b ? most : a * b;
}

constexpr u64 saturating_product(std::span<const u64> factors) {
    u64 product = 1;
    for (const u64 factor : factors) product = saturating_mul(product, factor);
    return product;
}

/// Scatters the bits of `x` (the SplitMix64 finalizer).
constexpr u64 mix(u64 x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

}  // namespace gridlens
