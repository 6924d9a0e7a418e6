#include "tests/instructions/operands.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

namespace gridlens::test {
namespace {

using Edges = std::array<u64, edges_of_a_kind>;

u64 ones(int bits) { return ~u64{0} >> (64 - bits); }

Edges integer_edges(int bits) {
    const u64 all = ones(bits), top = all / 2 + 1, half = u64{1} << (bits / 2);
    // clang-format off
    return {0, 1, 2, 3, 7, 31, 32, 64, 127, 128, 255, 256, half / 2 - 1, half / 2, half - 1, half, half + 1,
            top / 256, top / 128 + 1, top / 2, top - 1, top, top + 1, all - half + 1, all - 128, all - 127, all - 6,
            all - 1, all, all / 3, 0x123456789abcdef1 & all, 0xdeadbeef7f80ff01 & all};
    // clang-format on
}

// clang-format off
constexpr Edges count_edges = {0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 23, 24, 30, 31, 32, 33, 40, 47, 48, 62, 63, 64, 65,
                               127, 128, 255, 256, 257, 0x10004, 0x80000000, 0xffffffff};
// clang-format on

/// 1.fraction times 2^exponent, where `fraction` has its first digit in bit 63. Beyond the range, at its end.
u64 float_from(FloatFormat format, int exponent, u64 fraction = 0) {
    const int bias = (1 << (format.exponent_bits - 1)) - 1;
    return static_cast<u64>(std::clamp(exponent + bias, 0, 2 * bias)) << format.fraction_bits |
           fraction >> (64 - format.fraction_bits);
}

/// Zeros, subnormals, ties, the ends of the integer types, infinities and NaNs.
Edges float_edges(FloatFormat format) {
    const auto power = [format](int exponent, u64 quarters = 0) {
        return float_from(format, exponent, quarters << 62);
    };
    const u64 minus = format.sign(), infinity = format.infinity(), normal = u64{1} << format.fraction_bits;
    // clang-format off
    return {0, minus, 1, minus | (normal - 1), normal, normal + 1, power(-1), minus | power(-1), power(0) - 1, power(0),
            minus | power(0), power(0) + 1, power(0, 2), power(1, 1), minus | power(1, 1), power(1, 2),
            float_from(format, -4, 0x999999999999999a), power(-format.fraction_bits - 1), power(8) - 1, power(16) - 1,
            power(31), minus | (power(31) + 1), power(32), power(63), power(64), infinity - normal, infinity - 1,
            minus | (infinity - 1), infinity, minus | infinity, infinity | normal / 2, minus | infinity | 5};
    // clang-format on
}

int bits_in(Kind kind) { return kind == Kind::Int16 ? 16 : kind == Kind::Int32 ? 32 : 64; }
bool is_pair(Kind kind) { return kind == Kind::Half2 || kind == Kind::Brain2; }

u64 edge(Kind kind, u64 number) {
    const auto format = format_of(kind);
    const Edges edges = format                ? float_edges(*format)
                        : kind == Kind::Count ? count_edges
                                              : integer_edges(bits_in(kind));
    const u64 value = edges[number % edges_of_a_kind];
    return is_pair(kind) ? value | edges[(number * 3 + 11) % edges_of_a_kind] << 16 : value;
}

/// `previous` is the operand before it: one that nearly cancels it tries rounding hardest.
u64 random_float(Kind kind, u64 seed, u64 previous) {
    const FloatFormat format = *format_of(kind);
    const u64 noise = mix(seed + 1), pick = mix(seed + 2), sign = noise & format.sign();
    const auto exponent = [pick](int low, int high) { return low + static_cast<int>(pick % (high - low + 1)); };
    switch (seed % 8) {
        case 0: return noise;
        case 1: return edge(kind, pick) + noise % 5 - 2;
        case 2: return previous ^ sign ^ noise % 4;
        case 3: return sign | float_from(format, exponent(-26, 66), noise << (63 - mix(pick) % 26));
        case 4: return sign | float_from(format, exponent(-150, -120), noise);
        case 5: return float_from(format, exponent(-3, 0), noise);
        default: return sign | float_from(format, exponent(-4, 7), noise);
    }
}

u64 random_operand(Kind kind, u64 seed, u64 previous) {
    const u64 noise = mix(seed + 1);
    if (kind == Kind::Count) return noise % (seed % 2 == 0 ? 33 : 70);
    if (const auto format = format_of(kind)) {
        const u64 low = random_float(kind, seed, previous) & ones(format->bits());
        return is_pair(kind) ? low | (random_float(kind, noise, previous >> 16) & 0xffff) << 16 : low;
    }
    const u64 shorter = noise >> (mix(seed + 2) % bits_in(kind) + 64 - bits_in(kind));
    const std::array choices = {noise, noise, shorter, 0 - shorter, shorter << (noise % 40)};
    return choices[seed % choices.size()] & ones(bits_in(kind));
}

u64 as_angle(u64 bits, u64 seed) {
    const u64 size = bits & 0x7fffffff;
    if (size <= std::bit_cast<u32>(6.28F) || size >= 0x7f800000) return bits;
    return std::bit_cast<u32>(static_cast<float>(seed % 12560) / 1000 - 6.28F);
}

}  // namespace

std::optional<FloatFormat> format_of(Kind kind) {
    if (kind == Kind::Half || kind == Kind::Half2) return FloatFormat{5, 10};
    if (kind == Kind::Brain || kind == Kind::Brain2) return FloatFormat{8, 7};
    if (kind == Kind::Float || kind == Kind::Angle) return FloatFormat{8, 23};
    return kind == Kind::Double ? std::optional(FloatFormat{11, 52}) : std::nullopt;
}

const std::vector<u64>& operands_for(const std::vector<Kind>& kinds, u32 cases) {
    static std::map<std::pair<std::vector<Kind>, u32>, std::vector<u64>> known;
    std::vector<u64>& words = known[{kinds, cases}];
    if (!words.empty()) return words;
    words.resize(u64{cases} * words_of_operands);
    const u64 edge_cases = kinds.size() == 1 || cases <= cases_in_a_block ? edges_of_a_kind : cases * 2 / 3;
    for (u64 number = 0; number < cases; ++number) {
        u64 value = 0;
        for (u64 at = 0; at < kinds.size(); ++at) {
            const u64 seed = mix(number * words_of_operands + at), block = number / cases_in_a_block;
            const u64 which = at == 0 ? number : at == 1 ? number / edges_of_a_kind + number * 5 : seed;
            value = number < edge_cases ? edge(kinds[at], which) : random_operand(kinds[at], seed, value);
            if (kinds[at] == Kind::Angle) value = as_angle(value, seed);
            // A vote needs a block that is all against, and one that is all for.
            if (kinds[at] == Kind::Flag) value = block == 1 || block == 2 ? block - 1 : seed & 1;
            words[number * words_of_operands + at] = value;
        }
    }
    return words;
}

}  // namespace gridlens::test
