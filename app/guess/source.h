// What a proposal reads from the text of the code: definitions, constants and assertions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/scene/expression.h"
#include "gpu/source/tokens.h"

namespace gridlens::guess {

/// The definition of a `__global__` function.
struct Definition {
    std::string name;
    source::Tokens template_parameters;  ///< between the angle brackets; empty if it is no template
    source::Tokens tokens;               ///< from its name to its closing brace
};

std::vector<Definition> definitions_in(source::Tokens tokens);

/// The macros and constants that are whole numbers, host code's included, together with those that are `known`.
scene::Values constants_in(std::string_view code, scene::Values known = {});

/// None unless the tokens are arithmetic on the constants.
std::optional<i64> constant_value(source::Tokens tokens, const scene::Values& constants);

/// None unless the text is a decimal number.
std::optional<i64> whole_number(std::string_view text);

/// "scale" for "maths::scale<float>".
std::string bare_name(std::string_view kernel);

/// "TILE" for "const int TILE = 16".
std::string template_parameter_name(source::Tokens parameter);

/// "float" and "4" for "scale<float, 4>".
std::vector<std::string> template_arguments_of(std::string_view instance);

/// The conditions of the assert(), static_assert() and TORCH_CHECK() calls among the tokens, split at each `&&`.
std::vector<source::Tokens> assertions_in(source::Tokens tokens);

inline constexpr i64 largest_multiple = 4096;  ///< of which a proposal makes a size a multiple

/// A part of a condition that reads `dividend % divisor == 0`.
struct Divisibility {
    source::Tokens dividend, divisor;
};

/// What must divide what if the condition holds.
std::vector<Divisibility> divisibilities_in(source::Tokens condition);

}  // namespace gridlens::guess
