#include "app/document/same_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "gpu/core/text.h"

namespace gridlens::document {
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

bool agree(const Printed& printed, const Printed& expected, double tolerance) {
    if (printed.text == expected.text) return true;
    if (!printed.number || !expected.number) return false;
    // A double cannot tell long whole numbers apart.
    if (printed.is_whole() && expected.is_whole())
        return *printed.number == *expected.number && std::abs(*expected.number) < 1e15;
    // The slight excess keeps a difference of exactly the tolerance from failing by rounding.
    return std::abs(*printed.number - *expected.number) <=
           tolerance * (1 + 1e-9) * std::max(1.0, std::abs(*expected.number));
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

std::optional<std::string> first_difference(std::string_view printed, std::string_view expected, double tolerance) {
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

}  // namespace gridlens::document
