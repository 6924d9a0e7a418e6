// What a user types in place of dragging a slider.
#pragma once

#include "app/scene/expression.h"
#include "gpu/base/text.h"

namespace gridlens::explore {

/// A number or an expression over `values`. Throws BadInput, with a message that starts with `place`.
inline i64 typed_number(std::string text, std::string place, const scene::Values& values) {
    if (text.find('(') == std::string::npos) std::erase(text, ',');  // as in 1,024
    return scene::evaluate_integer(scene::parse_expression(std::string(trimmed(text)), std::move(place)), values);
}

}  // namespace gridlens::explore
