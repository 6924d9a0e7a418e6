// Whether a program printed what it should, give or take spacing and the last digits of its floats.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gridlens::batch {

/// How far a float may be from the expected one: by either of these. A float below 1 may also differ in its last
/// printed digit, by no more than `relative`.
struct Tolerance {
    double relative = 1e-5;  ///< as a part of the expected value
    double absolute = 0;
};

/// The first difference, as a sentence; none if there is none. Blanks and line ends only part words. Two whole
/// numbers must be equal.
std::optional<std::string> first_difference(std::string_view printed, std::string_view expected, Tolerance tolerance);

}  // namespace gridlens::batch
