// What a proposal reads from the text of the code: constants, loose launch lines, templates, and what names suggest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/scene/expression.h"
#include "gpu/launch/launch.h"
#include "gpu/source/tokens.h"

namespace gridlens::guess {

/// The definition of a `__global__` function.
struct Definition {
    std::string name;
    source::Tokens template_parameters;  ///< between the angle brackets; empty if it is no template
    source::Tokens tokens;               ///< from its name to its closing brace
};

std::vector<Definition> definitions_in(source::Tokens tokens);

/// The macros and constants that are whole numbers, host code's included; and if asked, variables at their first value.
scene::Values constants_in(std::string_view code, bool variables_too);

/// What a launch line says, as far as it can be worked out without running anything.
struct Hint {
    std::optional<Dim3> grid, block;
    std::string template_arguments;  ///< "float, 16", or empty
};

Hint hint_for(std::string_view kernel, source::Tokens tokens, const scene::Values& constants);

/// Ways to instantiate a template, the likeliest first: "scale<float, 16>".
std::vector<std::string> instances_of(const Definition& kernel, const Hint& hint, source::Tokens tokens);

/// For a name such as `radius` or `stride`, a value that suits it.
std::optional<i64> small_value_for(std::string_view name);

/// Whether it reads like a length: `n`, `numRows`, `width`.
bool sounds_like_size(std::string_view name);

/// 0 for `cols` or `width`, 1 for `rows`, 2 for `depth`.
std::optional<int> axis_suggested_by(std::string_view name);

/// Whether it reads like the distance between rows: `pitch`, `lda`.
bool sounds_like_pitch(std::string_view name);

/// A literal for a floating parameter.
std::string real_value_for(std::string_view name);

}  // namespace gridlens::guess
