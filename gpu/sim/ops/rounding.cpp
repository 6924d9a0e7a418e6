#include "gpu/sim/ops/rounding.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gridlens::sim {
namespace {

/// `digits` times 2 to the power `exponent`.
struct ExactTerm {
    __int128 digits = 0;
    int exponent = 0;
};

ExactTerm exact_term(double finite) {
    int exponent = 0;
    const double fraction = std::frexp(finite, &exponent);
    return {static_cast<i64>(fraction * 0x1p53), exponent - 53};
}

/// The sign of `a * b + c + d`, with no rounding: -1, 0 or 1. All four are finite.
double exact_sign(double a, double b, double c, double d = 0) {
    const ExactTerm first = exact_term(a), second = exact_term(b);
    std::array terms = {ExactTerm{first.digits * second.digits, first.exponent + second.exponent}, exact_term(c),
                        exact_term(d)};
    std::ranges::sort(terms, {}, &ExactTerm::exponent);
    // The sum is added from the smallest unit up. What a shift drops is positive and less than one of the new units.
    ExactTerm sum = terms[0];
    bool dropped = false;
    for (const ExactTerm& term : {terms[1], terms[2]}) {
        const int shift = std::min(term.exponent - sum.exponent, 120);
        const __int128 kept = sum.digits >> shift;
        dropped |= kept << shift != sum.digits;
        sum = {kept + term.digits, term.exponent};
    }
    return sum.digits < 0 ? -1 : sum.digits > 0 || dropped ? 1 : 0;
}

}  // namespace

double directed_double(double nearest, double error, Rounding rounding) {
    return std::bit_cast<double>(directed_bits(std::bit_cast<u64>(nearest), u64{1} << 63, error, rounding));
}

double rounded_to_odd(double near, double error) {
    const auto bits = std::bit_cast<u64>(near);
    if (error == 0 || !std::isfinite(near) || bits % 2 != 0) return near;
    return std::bit_cast<double>(std::signbit(error) == std::signbit(near) ? bits + 1 : bits - 1);
}

double narrow_fused(double a, double b, double c) {
    const double product = a * b, total = product + c, part = total - product;
    return rounded_to_odd(total, (product - (total - part)) + (c - part));
}

double rounded_fused(double a, double b, double c, Rounding rounding) {
    const double nearest = std::fma(a, b, c);
    if (rounding == Rounding::Nearest || !std::isfinite(a) || !std::isfinite(b) || !std::isfinite(c)) return nearest;
    return directed_double(nearest, std::isinf(nearest) ? -nearest : exact_sign(a, b, c, -nearest), rounding);
}

double rounded_quotient(double a, double b, Rounding rounding) {
    const double nearest = a / b;
    if (rounding == Rounding::Nearest || !std::isfinite(a) || !std::isfinite(b) || b == 0) return nearest;
    return directed_double(nearest, std::isinf(nearest) ? -nearest : exact_sign(-nearest, b, a) * b, rounding);
}

double rounded_root(double a, Rounding rounding) {
    const double nearest = std::sqrt(a);
    if (rounding == Rounding::Nearest || !std::isfinite(nearest)) return nearest;
    return directed_double(nearest, exact_sign(-nearest, nearest, a), rounding);
}

double rounded_to_whole(double a, Rounding rounding) {
    switch (rounding) {
        case Rounding::Zero: return std::trunc(a);
        case Rounding::Down: return std::floor(a);
        case Rounding::Up: return std::ceil(a);
        case Rounding::Nearest: break;
    }
    return std::nearbyint(a);
}

}  // namespace gridlens::sim
