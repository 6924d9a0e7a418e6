// The arithmetic that a reader would do on a line of explanation. Its results are never shown: they only keep a line
// that does not add up off the screen.
#pragma once

#include <functional>
#include <optional>

#include "gpu/source/expression.h"

namespace gridlens::explain {

/// It holds every 64-bit integer exactly.
using Number = long double;

/// Of a literal, or of a value in a trace.
std::optional<Number> number_in(std::string_view text);

/// The value of a name, member or element, where it is known.
using Lookup = std::function<std::optional<Number>(const source::Node&)>;

/// As a subscript: divisions are whole. None unless it is an integer.
std::optional<i64> whole_value(const source::Node& node, const Lookup& lookup);

enum class Verdict : u8 {
    Agrees,     ///< or too little is known to doubt it
    Converted,  ///< it agrees once wrapped or truncated to a type, or compared as unsigned
    Differs,
};

Verdict check_value(const source::Node& node, Number result, const Lookup& lookup);
Verdict check_outcome(const source::Node& node, bool held, const Lookup& lookup);

}  // namespace gridlens::explain
