#include "gpu/base/reals.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <string>

namespace gridlens {
namespace {

/// How many more bits a double's fraction has than a half's, and how much larger the bias of its exponent is.
constexpr u64 extra_fraction_bits = 42, extra_bias = 1008;

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

bool take_one_of(std::string_view& text, std::string_view characters) {
    if (text.empty() || characters.find(text.front()) == std::string_view::npos) return false;
    text.remove_prefix(1);
    return true;
}

/// Takes "e-12" or the like. Where there is none, it takes nothing and gives 0.
i64 take_exponent(std::string_view& text) {
    std::string_view rest = text;
    if (!take_one_of(rest, "eE")) return 0;
    const bool negative = rest.starts_with('-');
    take_one_of(rest, "+-");
    const std::string_view digits = take_digits(rest);
    if (digits.empty()) return 0;
    text = rest;
    i64 size = 0;
    for (const char digit : digits) size = std::min(size * 10 + (digit - '0'), i64{1} << 40);
    return negative ? -size : size;
}

}  // namespace

double half_value(u16 bits) {
    const u64 sign = u64{bits} >> 15 << 63, exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    if (exponent == 0) return static_cast<double>(fraction) * (sign != 0 ? -0x1p-24 : 0x1p-24);
    const u64 wide_exponent = exponent == 0x1f ? 0x7ff : exponent + extra_bias;
    const u64 quiet = exponent == 0x1f && fraction != 0 ? 0x200 : 0;
    return std::bit_cast<double>(sign | wide_exponent << 52 | (fraction | quiet) << extra_fraction_bits);
}

u16 half_bits(double value) {
    constexpr double least_that_overflows = 65520;
    const auto bits = std::bit_cast<u64>(value);
    const u64 sign = bits >> 63 << 15;
    if (std::isnan(value)) return static_cast<u16>(sign | 0x7e00 | (bits >> extra_fraction_bits & 0x3ff));
    if (std::fabs(value) >= least_that_overflows) return static_cast<u16>(sign | 0x7c00);
    // The last place of `shifter` is that of the result, so adding it does the rounding.
    const u64 exponent = std::max(bits >> 52 & 0x7ff, extra_bias + 1), shifter = (exponent + extra_fraction_bits) << 52;
    const u64 places = std::bit_cast<u64>(std::fabs(value) + std::bit_cast<double>(shifter)) - shifter;
    return static_cast<u16>(sign | (((exponent - extra_bias - 1) << 10) + places));
}

std::from_chars_result read_double(std::string_view text, double& value) {
    std::string_view rest = text;
    const bool negative = take_one_of(rest, "-");
    std::string digits(take_digits(rest));
    const std::string_view fraction = take_one_of(rest, ".") ? take_digits(rest) : std::string_view();
    digits += fraction;
    if (digits.empty()) return {text.data(), std::errc::invalid_argument};  // NOLINT(*-stringview-data-usage)
    const i64 exponent = take_exponent(rest) - std::ssize(fraction);
    const char* const end = text.data() + (text.size() - rest.size());
    // A number without a decimal point reads the same in every locale.
    const double size = std::strtod((digits + "e" + std::to_string(exponent)).c_str(), nullptr);
    if (std::isinf(size) || (size == 0 && digits.find_first_not_of('0') != std::string::npos))
        return {end, std::errc::result_out_of_range};
    value = negative ? -size : size;
    return {end, std::errc()};
}

}  // namespace gridlens
