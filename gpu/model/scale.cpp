#include "gpu/model/scale.h"

#include <algorithm>
#include <cmath>

namespace gridlens::model {

double Scale::position(double value) const {
    return logarithmic ? std::log(value / min) / std::log(max / min) : (value - min) / (max - min);
}

double Scale::value(double position) const {
    return logarithmic ? min * std::pow(max / min, position) : std::lerp(min, max, position);
}

std::vector<double> Scale::ticks(int most) const {
    constexpr double slack = 1e-9;
    const double from = logarithmic ? std::log10(min) : min, to = logarithmic ? std::log10(max) : max;
    const double least = (to - from) / std::max(most - 1, 1);
    if (!(least > 0) || !std::isfinite(least)) return {};
    const double power = std::pow(10.0, std::floor(std::log10(least))), share = least / power - slack;
    const double multiple = share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10;
    const double step = logarithmic ? std::ceil(least - slack) : power * multiple;
    std::vector<double> values;
    const double first = std::ceil(from / step - slack);
    for (int count = 0; count < most && first + count <= to / step + slack; ++count)
        values.push_back(logarithmic ? std::pow(10.0, (first + count) * step) : (first + count) * step);
    return values;
}

}  // namespace gridlens::model
