// The arithmetic that a reader would do on a line of explanation. Its results are never shown: they only keep a line
// that does not add up off the screen.
#pragma once

#include <functional>
#include <optional>

#include "gpu/source/expression.h"

namespace gridlens::explain {

/// A type that holds every 64-bit integer exactly.
using Number = long double;

/// The number that a literal, or a value in a trace, spells.
std::optional<Number> number_in(std::string_view text);

/// The value of a name, member or element, where it is known.
using Lookup = std::function<std::optional<Number>(const source::Node&)>;

/// The expression's value as a subscript, in which divisions are whole. None unless the value is an integer.
std::optional<i64> whole_value(const source::Node& node, const Lookup& lookup);

/// How an expression compares with the result that the trace has for it.
enum class Agreement : u8 {
    Agrees,     ///< or too little is known to doubt it
    Converted,  ///< it agrees once wrapped or truncated to a type, or compared as unsigned
    Differs,
};

Agreement check_value(const source::Node& node, Number result, const Lookup& lookup);
Agreement check_outcome(const source::Node& node, bool held, const Lookup& lookup);

}  // namespace gridlens::explain
