// What a proposal reads from the text of the code: constants, loose launch lines and templates.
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
struct LaunchHint {
    std::optional<Dim3> grid, block;
    std::string template_arguments;  ///< "float, 16", or empty
};

LaunchHint hint_for(std::string_view kernel, source::Tokens tokens, const scene::Values& constants);

/// Ways to instantiate a template, the likeliest first: "scale<float, 16>".
std::vector<std::string> instances_of(const Definition& kernel, const LaunchHint& hint, source::Tokens tokens);

}  // namespace gridlens::guess
