// Floats of every size, as doubles. A double holds each of them exactly, and has so many more digits than a float
// that rounding a sum, product, quotient or root twice gives the same as rounding it once.
#pragma once

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// The sign's bit; in a pair, that of the low half.
inline u64 sign_bit(Type type) { return u64{1} << (type.pair ? 15 : type.bits() - 1); }

/// The number in `bits`; in a pair, that of the low half. With `ftz`, a subnormal reads as zero.
double float_value(Type type, u64 bits, bool ftz = false);

/// Every NaN becomes the one that a GPU gives.
u64 float_bits(Type type, double value, Rounding rounding = Rounding::Nearest);

/// Like float_bits(), after the op's .sat or .relu, and with its rounding and its .ftz.
u64 result_bits(const Op& op, double value);

}  // namespace gridlens::sim
