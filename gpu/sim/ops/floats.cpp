#include "gpu/sim/ops/floats.h"

#include "gpu/base/reals.h"
#include "gpu/sim/ops/rounding.h"

#include <algorithm>
#include <cmath>

namespace gridlens::sim {
namespace {

int fraction_bits(Type type) {
    if (type.kind == Type::Kind::BrainFloat) return 7;
    return type.pair || type.bytes == 2 ? 10 : type.bytes == 4 ? 23 : 52;
}

u64 flushed(Type type, u64 bits) {
    const u64 sign = sign_bit(type);
    return (bits & (sign - 1)) >> fraction_bits(type) == 0 ? bits & sign : bits;
}

u64 brain_bits(double value) {
    if (value != 0 && std::isfinite(value)) {
        const int unit = std::max(std::ilogb(value), -126) - 7;
        value = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
    }
    return std::bit_cast<u32>(static_cast<float>(value)) >> 16;
}

}  // namespace

double float_value(Type type, u64 bits, bool ftz) {
    if (ftz) bits = flushed(type, bits);
    if (type.kind == Type::Kind::BrainFloat) return std::bit_cast<float>(static_cast<u32>(bits) << 16);
    if (type.pair || type.bytes == 2) return half_value(static_cast<u16>(bits));
    return type.bytes == 4 ? std::bit_cast<float>(static_cast<u32>(bits)) : std::bit_cast<double>(bits);
}

u64 float_bits(Type type, double value, Rounding rounding) {
    if (type.bytes == 8) return std::bit_cast<u64>(value);
    const bool small = type.pair || type.bytes == 2;
    if (std::isnan(value)) return small ? 0x7fff : 0x7fffffff;
    const u64 nearest = type.kind == Type::Kind::BrainFloat ? brain_bits(value)
                        : small                             ? half_bits(value)
                                                            : std::bit_cast<u32>(static_cast<float>(value));
    if (rounding == Rounding::Nearest || std::isinf(value)) return nearest;
    return directed_bits(nearest, sign_bit(type), value - float_value(type, nearest), rounding);
}

u64 result_bits(const Op& op, double value) {
    if (op.saturate) value = value > 0 ? std::min(value, 1.0) : 0;
    if (op.relu && value <= 0) value = 0;
    const u64 bits = float_bits(op.type, value, op.rounding);
    if (!op.ftz) return bits;
    // A GPU rounds to a full fraction before it flushes, so what only subnormal rounding lifts to the least normal
    // number is flushed too. Twice the value has a full fraction.
    const u64 sign = sign_bit(op.type);
    const bool tiny = (float_bits(op.type, 2 * value, op.rounding) & (sign - 1)) >> fraction_bits(op.type) < 2;
    return tiny ? bits & sign : bits;
}

}  // namespace gridlens::sim
