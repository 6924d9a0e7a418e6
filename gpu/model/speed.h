// Curves of time against size: where they cross, and what a GPU that is not here might manage.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "gpu/model/occupancy.h"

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

/// What an estimate charges for starting a launch or a copy, and learning that it has ended.
inline constexpr double estimated_call_seconds = 10e-6;

struct Workload {
    u64 launches = 0, copies = 0;
    double memory_bytes = 0, copied_bytes = 0;
};

/// Bytes at the published peak bandwidths, and a fixed cost for each call. Arithmetic is free.
double estimated_seconds(const GpuModel& gpu, const Workload& work, bool with_copies);

/// Rounded to two significant digits, which are all that a measurement of this kind is good for.
double two_digits(double number);

/// "850 ns", "1.2 ms"
std::string seconds_text(double seconds);

}  // namespace gridlens::model
