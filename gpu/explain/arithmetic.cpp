#include "gpu/explain/arithmetic.h"

#include "gpu/base/reals.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace gridlens::explain {
namespace {

using Kind = source::Node::Kind;
using Value = std::optional<Number>;

constexpr Number two_to_32 = 4294967296.0L;

bool is_whole(Number number) { return std::trunc(number) == number && std::abs(number) < 0x1p63L; }

/// A trace does not give types, so "7 / 2" and "-1 < 5" can each be read in two ways. This is one way.
struct Reading {
    const Lookup& lookup;
    u32 real_divisions = 0;  ///< a bit for each division of whole numbers, in order
    bool as_unsigned = false;

    u32 divisions = 0;
    Number largest = 0;  ///< of all values on the way, since rounding errors grow with it
    bool exact = true;

    Value of(const source::Node& node) {
        const Value value = unchecked(node);
        if (!value || !std::isfinite(*value)) return std::nullopt;
        largest = std::max(largest, std::abs(*value));
        exact = exact && is_whole(*value);
        return value;
    }

    Value unchecked(const source::Node& node) {
        switch (node.kind) {
            case Kind::Number: return number_in(node.text);
            case Kind::Group: return of(node.parts[0]);
            case Kind::Cast: return converted(node.text, of(node.parts[0]));
            case Kind::Binary: return binary(node);
            case Kind::Prefix: return node.text == "*" ? lookup(node) : prefixed(node.text, of(node.parts[0]));
            case Kind::Choice: {
                const Value held = of(node.parts[0]);
                return held ? of(node.parts[*held != 0 ? 1 : 2]) : std::nullopt;
            }
            default: return lookup(node);
        }
    }

    static Value converted(std::string_view type, Value value) {
        if (!value || type == "float" || type == "double") return value;
        const bool wide = source::is_one_of(type, {"int", "unsigned", "unsigned int", "long", "long long", "size_t"});
        return wide && *value >= 0 && *value < two_to_32 / 2 ? Value(std::trunc(*value)) : std::nullopt;
    }

    static Value prefixed(std::string_view sign, Value value) {
        if (!value || sign == "+") return value;
        if (sign == "-") return -*value;
        if (sign == "!") return *value == 0;
        return sign == "~" ? Value(-*value - 1) : std::nullopt;
    }

    Value binary(const source::Node& node) {
        const std::string_view sign = node.text;
        Value left = of(node.parts[0]);
        Value right = of(node.parts[1]);
        if (sign == "&&" || sign == "||") {
            const bool decisive = sign == "||";
            if ((left && (*left != 0) == decisive) || (right && (*right != 0) == decisive)) return decisive;
            return left && right ? Value(!decisive) : std::nullopt;
        }
        if (!left || !right) return std::nullopt;
        if (sign == "+") return *left + *right;
        if (sign == "-") return *left - *right;
        if (sign == "*") return *left * *right;
        if (as_unsigned && *left < 0) *left += two_to_32;
        if (as_unsigned && *right < 0) *right += two_to_32;
        const bool whole = is_whole(*left) && is_whole(*right);
        if (sign == "/") {
            const bool real = !whole || (real_divisions >> std::min(divisions++, 31U) & 1) != 0;
            return real ? *left / *right : std::trunc(*left / *right);
        }
        if (const int level = source::precedence(sign);
            level == source::precedence("<") || level == source::precedence("==")) {
            // Rounding may decide between fractions that are all but equal.
            if (!exact && std::abs(*left - *right) < largest * 1e-5L) return std::nullopt;
            if (sign == "!=") return *left != *right;
            return *left == *right ? sign.ends_with('=') : sign[0] == (*left < *right ? '<' : '>');
        }
        return whole ? on_integers(sign, *left, *right) : std::nullopt;
    }

    static Value on_integers(std::string_view sign, Number left, Number right) {
        if (sign == "%") return std::fmod(left, right);
        if (sign == "&") return static_cast<i64>(left) & static_cast<i64>(right);
        if (sign == "|") return static_cast<i64>(left) | static_cast<i64>(right);
        if (sign == "^") return static_cast<i64>(left) ^ static_cast<i64>(right);
        if ((sign != "<<" && sign != ">>") || right < 0 || right > 63) return std::nullopt;
        return std::floor(std::ldexp(left, static_cast<int>(sign == "<<" ? right : -right)));
    }
};

Agreement compare(Number value, Number result, const Reading& reading) {
    // The last digit of a __half is the coarsest that a fraction can have. Floats count exactly up to 2^24.
    const bool whole = reading.exact && is_whole(result);
    const Number slack = !is_whole(result) ? 2e-3L : whole && reading.largest < 0x1p24L ? 0 : 2e-7L;
    if (std::abs(value - result) <= slack * reading.largest) return Agreement::Agrees;
    const bool wrapped = whole && (value < 0 || value > 127) && std::fmod(value - result, 256.0L) == 0;
    return wrapped || std::trunc(value) == result ? Agreement::Converted : Agreement::Differs;
}

/// The best agreement of any reading.
Agreement best_agreement(const source::Node& node, const Lookup& lookup, const auto& judge) {
    Agreement best = Agreement::Differs;
    for (const bool as_unsigned : {false, true}) {
        for (u32 real = 0, ways = 1; real < ways; ++real) {
            Reading reading{lookup, real, as_unsigned};
            const Value value = reading.of(node);
            if (!value && !as_unsigned) return Agreement::Agrees;
            const Agreement agreement = value ? judge(*value, reading) : Agreement::Differs;
            best = std::min(best, as_unsigned ? std::max(agreement, Agreement::Converted) : agreement);
            if (best == Agreement::Agrees) return best;
            ways = 1U << std::min(reading.divisions, 6U);
        }
    }
    return best;
}

}  // namespace

std::optional<Number> number_in(std::string_view text) {
    if (text == "true" || text == "false") return text == "true";
    std::string digits(text);
    std::erase(digits, '\'');
    const bool negative = digits.starts_with('-');
    const char* first = digits.data() + (negative ? 1 : 0);
    const char* const last = digits.data() + digits.size();
    const char letter = last - first > 1 && first[0] == '0' ? static_cast<char>(first[1] | ' ') : '\0';
    Number number = 0;
    std::from_chars_result end{};
    if (letter == 'x' || letter == 'b' || digits.find_first_of(".eE") == std::string::npos) {
        const int base = letter == 'x' ? 16 : letter == 'b' ? 2 : letter >= '0' && letter <= '7' ? 8 : 10;
        u64 whole = 0;
        end = std::from_chars(first + (base == 16 || base == 2 ? 2 : 0), last, whole, base);
        number = static_cast<Number>(whole);
    } else {
        double real = 0;
        end = read_double({first, last}, real);
        number = real;
    }
    const bool only_suffix = std::string_view(end.ptr, last).find_first_not_of("uUlLfF") == std::string_view::npos;
    return end.ec == std::errc() && only_suffix ? Value(negative ? -number : number) : std::nullopt;
}

std::optional<i64> whole_value(const source::Node& node, const Lookup& lookup) {
    const Value value = Reading{lookup}.of(node);
    return value && is_whole(*value) ? std::optional(static_cast<i64>(*value)) : std::nullopt;
}

Agreement check_value(const source::Node& node, Number result, const Lookup& lookup) {
    return best_agreement(node, lookup,
                          [=](Number value, const Reading& reading) { return compare(value, result, reading); });
}

Agreement check_outcome(const source::Node& node, bool held, const Lookup& lookup) {
    return best_agreement(node, lookup, [=](Number value, const Reading&) {
        return (value != 0) == held ? Agreement::Agrees : Agreement::Differs;
    });
}

}  // namespace gridlens::explain
