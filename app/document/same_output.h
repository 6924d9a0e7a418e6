// Whether a program printed what it should, give or take spacing and the last digits of its floats.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gridlens::document {

/// The first difference, as a sentence; none if there is none. Blanks and line ends only part words. Two whole
/// numbers must be equal; other numbers may differ by `tolerance`, times the expected one where that is above 1.
std::optional<std::string> first_difference(std::string_view printed, std::string_view expected, double tolerance);

}  // namespace gridlens::document
