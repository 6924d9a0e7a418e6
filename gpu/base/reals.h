// Conversions of floating-point numbers that the compilers for x86-64 and WebAssembly do not both provide.
#pragma once

#include <charconv>
#include <string_view>

#include "gpu/base/numbers.h"

namespace gridlens {

/// The value of an IEEE half-precision number.
double half_value(u16 bits);

/// The nearest half-precision number; of two, the even one. A NaN keeps its sign and the top of its fraction.
u16 half_bits(double value);

/// Reads a decimal number from the start of `text`, as std::from_chars() does, but takes no "inf" or "nan".
std::from_chars_result read_double(std::string_view text, double& value);

}  // namespace gridlens
