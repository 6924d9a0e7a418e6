// Where a value lies along a slider's track.
#pragma once

#include <algorithm>
#include <cmath>

#include "gpu/base/numbers.h"

namespace gridlens::explore {

/// A wide range is logarithmic, so that 100 and 16 million are both within reach.
struct SliderScale {
    i64 min = 0, max = 0;

    double span() const { return static_cast<double>(max) - static_cast<double>(min); }
    bool linear() const { return span() <= 128; }

    /// From 0 to 1 for a value in the range.
    double position(i64 value) const {
        const double offset = std::max(static_cast<double>(value) - static_cast<double>(min), 0.0);
        return span() == 0 ? 0 : linear() ? offset / span() : std::log1p(offset / 4) / std::log1p(span() / 4);
    }

    /// The value at a position on a track of this length. Within a pixel of a power of two, it is that power.
    i64 value_at(double at, float pixels) const {
        if (at <= 0 || at >= 1) return at <= 0 ? min : max;
        const double offset = linear() ? at * span() : 4 * std::expm1(at * std::log1p(span() / 4));
        const auto value = static_cast<i64>(std::llround(std::clamp(static_cast<double>(min) + offset, -9e18, 9e18)));
        const auto round = static_cast<i64>(
            std::exp2(std::round(std::log2(static_cast<double>(std::clamp<i64>(value, 1, i64{1} << 62))))));
        const bool snaps = !linear() && std::abs(position(round) - at) * pixels < 1;
        return std::clamp(snaps ? round : value, min, max);
    }
};

}  // namespace gridlens::explore
