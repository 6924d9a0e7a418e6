#include "gpu/model/speed.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gridlens::model {
namespace {

double between_logarithms(double from, double to, double share) { return from * std::pow(to / from, share); }

}  // namespace

std::optional<double> seconds_at(std::span<const SpeedPoint> curve, double size) {
    const auto next = std::ranges::lower_bound(curve, size, {}, &SpeedPoint::size);
    if (next == curve.end()) return std::nullopt;
    if (next->size == size) return next->seconds;
    if (next == curve.begin()) return std::nullopt;
    const SpeedPoint& last = next[-1];
    return between_logarithms(last.seconds, next->seconds,
                              std::log(size / last.size) / std::log(next->size / last.size));
}

std::optional<SpeedPoint> crossover(std::span<const SpeedPoint> holder, std::span<const SpeedPoint> challenger) {
    std::optional<SpeedPoint> won;
    double won_by = 0;
    for (auto point = challenger.rbegin(); point != challenger.rend(); ++point) {
        const std::optional<double> held = seconds_at(holder, point->size);
        if (!held) continue;
        const double lead = std::log(*held / point->seconds);
        if (lead <= 0) {
            if (!won) return std::nullopt;
            const double share = lead / (lead - won_by);
            return SpeedPoint{between_logarithms(point->size, won->size, share),
                              between_logarithms(point->seconds, won->seconds, share)};
        }
        won = *point;
        won_by = lead;
    }
    return won;
}

double two_digits(double number) {
    if (!(number > 0)) return 0;
    const double unit = std::pow(10, std::floor(std::log10(number)) - 1);
    return std::round(number / unit) * unit;
}

std::string seconds_text(double seconds) {
    double number = seconds * 1e9;
    for (const char* unit : {"ns", "µs", "ms"}) {
        if (number < 995) return fmt::format("{:g} {}", two_digits(number), unit);
        number /= 1000;
    }
    return fmt::format("{:g} s", two_digits(number));
}

}  // namespace gridlens::model
