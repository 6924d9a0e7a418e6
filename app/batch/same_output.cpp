#include "app/batch/same_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "gpu/base/text.h"

namespace gridlens::batch {
namespace {

bool is_digit_at(std::string_view text, std::size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

bool is_letter_at(std::string_view text, std::size_t at) {
    return at < text.size() && (std::isalpha(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
}

struct Printed {
    std::string_view text;  ///< empty at the end
    std::optional<double> number;

    bool is_whole() const { return text.find_first_of(".eE") == std::string_view::npos; }
    bool has_exponent() const { return text.find_first_of("eE") != std::string_view::npos; }

    /// What a step of its last digit is worth: 0.001 for "2.500", and 1e-9 for "6.674e-06".
    double last_place() const {
        const std::string_view digits = text.substr(0, text.find_first_of("eE"));
        const std::size_t decimals = digits.size() - std::min(digits.find('.'), digits.size() - 1) - 1;
        const double exponent =
            has_exponent() ? std::strtod(std::string(text.substr(digits.size() + 1)).c_str(), nullptr) : 0;
        return std::pow(10.0, exponent - static_cast<double>(decimals));
    }
};

/// Takes a number, a word or one other character from the start of `rest`.
Printed take_printed(std::string_view& rest) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    const std::size_t sign = rest.starts_with('-') ? 1 : 0;
    Printed next;
    std::size_t length = std::min<std::size_t>(rest.size(), 1);
    if (is_digit_at(rest, sign) || (rest.substr(sign).starts_with('.') && is_digit_at(rest, sign + 1))) {
        double number = 0;
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
        length = end - rest.data();
        if (rest[length - 1] == '.') --length;  // a full stop
        if (error == std::errc()) next.number = number;
    } else if (is_letter_at(rest, 0)) {
        while (is_letter_at(rest, length)) ++length;
    }
    next.text = rest.substr(0, length);
    rest.remove_prefix(length);
    return next;
}

/// How far apart the two may be for their rounding, and for noise in the last digit.
double last_digit_allowance(const Printed& printed, const Printed& expected, double most) {
    const Printed& coarser = printed.last_place() > expected.last_place() ? printed : expected;
    const double place = coarser.last_place(), steps = std::round(std::abs(*coarser.number) / place);
    // With three digits or more, the last may be off by one, or by a thousandth of the value if that is more.
    if (steps >= 100) return std::min(place * std::clamp(steps / 1000, 1.0, 9.0), most);
    // With fewer, a step is a large part of the value. It is allowed only where the expected text has many decimals.
    return &coarser == &expected && !expected.has_exponent() && place < most * 2 ? std::min(place, most) : 0;
}

bool agree(const Printed& printed, const Printed& expected, Tolerance tolerance) {
    if (printed.text == expected.text) return true;
    if (!printed.number || !expected.number) return false;
    // A double cannot tell long whole numbers apart.
    if (printed.is_whole() && expected.is_whole())
        return *printed.number == *expected.number && std::abs(*expected.number) < 1e15;
    // The slight excess keeps a difference of exactly the tolerance from failing by rounding.
    return std::abs(*printed.number - *expected.number) <=
           (1 + 1e-9) * std::max({tolerance.absolute, tolerance.relative * std::abs(*expected.number),
                                  last_digit_allowance(printed, expected, tolerance.relative)});
}

/// The line of `text` that `part` is on, and its number.
std::pair<std::string, std::ptrdiff_t> line_around(std::string_view text, std::string_view part) {
    constexpr std::size_t reach = 40;
    const auto at = static_cast<std::size_t>(part.data() - text.data());
    const std::size_t start = std::max(text.substr(0, at).rfind('\n') + 1, at - std::min(at, reach));
    const std::size_t end = std::min({text.find('\n', at), at + reach, text.size()});
    return {fmt::format("{:?}", trimmed(text.substr(start, end - start))),
            std::ranges::count(text.substr(0, at), '\n') + 1};
}

}  // namespace

std::optional<std::string> first_difference(std::string_view printed, std::string_view expected, Tolerance tolerance) {
    for (std::string_view got = printed, wanted = expected;;) {
        const Printed one = take_printed(got), other = take_printed(wanted);
        if (one.text.empty() && other.text.empty()) return std::nullopt;
        if (agree(one, other, tolerance)) continue;
        const auto [got_line, number] = line_around(printed, one.text);
        const std::string wanted_line = line_around(expected, other.text).first;
        if (one.text.empty()) return fmt::format("Its output ends where {} is expected.", wanted_line);
        if (other.text.empty())
            return fmt::format("Line {} of its output, {}, is more than is expected.", number, got_line);
        return fmt::format("Line {} of its output is {}, where {} is expected.", number, got_line, wanted_line);
    }
}

}  // namespace gridlens::batch
