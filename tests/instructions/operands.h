// The operands that kernels are tried on: edges first, then seeded random ones. Changing them voids the stored answers.
#pragma once

#include <optional>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::test {

/// A Count is a shift or a bit's position. An Angle is a float of at most 2 pi, or one that is not finite.
enum class Kind : u8 { Flag, Count, Int16, Int32, Int64, Half, Half2, Brain, Brain2, Float, Double, Angle };

inline constexpr u32 edges_of_a_kind = 32;
inline constexpr u32 words_of_operands = 4;  ///< for each case
inline constexpr u32 cases_in_a_block = 128;

struct FloatFormat {
    int exponent_bits = 0, fraction_bits = 0;

    int bits() const { return 1 + exponent_bits + fraction_bits; }
    u64 sign() const { return u64{1} << (bits() - 1); }
    u64 infinity() const { return sign() - (u64{1} << fraction_bits); }
};

/// Of each half, in a pair. None for integers.
std::optional<FloatFormat> format_of(Kind kind);

/// Up to two thirds of the cases pair the edges of the first two operands; 1,536 cases have every pair.
const std::vector<u64>& operands_for(const std::vector<Kind>& kinds, u32 cases);

}  // namespace gridlens::test
