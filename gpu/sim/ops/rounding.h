// Rounding towards zero, up and down. WebAssembly has no rounding modes, so an operation is rounded to the nearest
// number first, and then moved by one place if the sign of its error says so.
#pragma once

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// `nearest` has the bits of a float of any size, whose sign's bit is `sign`. The exact value is above that float if
/// `error` is positive, and below it if `error` is negative.
inline u64 directed_bits(u64 nearest, u64 sign, double error, Rounding rounding) {
    if (rounding == Rounding::Nearest || error == 0) return nearest;
    const bool negative = (nearest & sign) != 0;
    const bool outwards = rounding == (negative ? Rounding::Down : Rounding::Up);
    if (outwards != ((error < 0) == negative)) return nearest;
    return outwards ? nearest + 1 : nearest - 1;
}

/// Like directed_bits(), for a double.
double directed_double(double nearest, double error, Rounding rounding);

/// A double that any narrower type rounds as it would `near + error`, where `near` is that sum rounded.
double rounded_to_odd(double near, double error);

/// `a * b + c` for floats or narrower numbers, as a double that they round as they would the exact value.
double narrow_fused(double a, double b, double c);

double rounded_fused(double a, double b, double c, Rounding rounding);
double rounded_quotient(double a, double b, Rounding rounding);
double rounded_root(double a, Rounding rounding);
double rounded_to_whole(double a, Rounding rounding);

}  // namespace gridlens::sim
