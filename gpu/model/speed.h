// Curves of time against size: where they cross, and how their times are written.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace gridlens::model {

/// Both are above 0. A curve's points rise in size, and are joined by straight lines on logarithmic axes.
struct SpeedPoint {
    double size = 1, seconds = 1;
};

/// None outside the curve.
std::optional<double> seconds_at(std::span<const SpeedPoint> curve, double size);

/// From where `challenger` stays quicker than `holder`, to the end of the sizes that both have: their first size if it
/// always is, and none if it is not quicker at the last.
std::optional<SpeedPoint> crossover(std::span<const SpeedPoint> holder, std::span<const SpeedPoint> challenger);

/// Rounded to two significant digits, which are all that a measurement of this kind is good for.
double two_digits(double number);

/// "850 ns", "1.2 ms"
std::string seconds_text(double seconds);

}  // namespace gridlens::model
