// Vector handlers for the instructions that CUDA's maths functions are made of, beyond plain arithmetic. Each gives the
// same bits as the instruction's formula.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "gpu/sim/fast/lane_handlers.h"
#include "gpu/sim/ops/rounding.h"

namespace gridlens::sim {
namespace {

/// A double has so many more bits than a float, and they are the lowest.
constexpr u32 dropped_bits = (1U << 29) - 1;
/// An estimate may be wrong by this many last places of a double, which is 2 parts in 10^12 or more.
constexpr u32 estimate_error = 1U << 14;

enum class Estimate : u8 { Rough, AsTheFormula };

[[gnu::always_inline]] inline double unknown_if(bool doubts, double value) {
    return std::bit_cast<double>(std::bit_cast<u64>(value) | all_if<u64>(doubts));
}

/// For an instruction on floats whose result is a double, rounded. `estimate` gives that double, or a NaN if it cannot.
/// The formula does the few lanes where the estimate's error, a NaN or a subnormal could matter.
template <auto estimate, Estimate kind, std::size_t... source>
[[gnu::always_inline]] inline void run_estimated(const Op& op, OpContext& context) {
    const std::array rows = {context.words(op.from[source])...};
    Row<u32> results;
    u32 doubtful = 0;
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const double value = estimate(lane_of<float>(rows[source], lane)...);
        const auto bits = std::bit_cast<u64>(value);
        const u32 exponent = static_cast<u32>(bits >> 52) & 0x7ff, dropped = static_cast<u32>(bits) & dropped_bits;
        u32 doubts = all_if<u32>(exponent == 0x7ff) | all_if<u32>(exponent - (1023 - 152) <= 152 - 126);
        if (kind == Estimate::Rough)
            doubts |= all_if<u32>(dropped + estimate_error - dropped_bits / 2 <= 2 * estimate_error);
        doubts |= (all_if<u32>((rows[source][lane] & 0x7fffffff) - 1 < 0x7fffff) | ...);
        doubtful |= doubts & lane_bits[lane];
        results[lane] = std::bit_cast<u32>(static_cast<float>(value));
    }
    for (const u32 lane : EachLane(doubtful & context.lanes))
        results[lane] = static_cast<u32>(op.formula(op, {rows[source][lane]...}).first);
    context.put<u32>(op.to[0], results.data());
}

template <auto estimate, Estimate kind, std::size_t... source>
constexpr FastHandler describe_estimated(std::index_sequence<source...> /*sources*/) {
    return {versions_of<run_estimated<estimate, kind, source...>>, {Width::Narrow, (void(source), Width::Narrow)...}};
}

template <auto estimate, std::size_t sources, Estimate kind = Estimate::AsTheFormula>
constexpr FastHandler estimated = describe_estimated<estimate, kind>(std::make_index_sequence<sources>());

[[gnu::always_inline]] inline double power_of_two(float power) {
    // Beyond 200, the result is zero or infinite anyway.
    constexpr u32 largest = std::bit_cast<u32>(200.0F);
    const u32 bits = std::bit_cast<u32>(power), size = bits & 0x7fffffff;
    const double x = std::bit_cast<float>((bits - size) | std::min(size, largest));
    // Adding this rounds to a whole number, which is then in the lowest bits.
    constexpr double shifter = 0x1.8p52;
    const double shifted = x + shifter, y = (x - (shifted - shifter)) * std::numbers::ln2;
    double sum = 1.0 / 3628800;
#pragma GCC unroll 10
    for (const double factorial : {362880, 40320, 5040, 720, 120, 24, 6, 2, 1, 1}) sum = sum * y + 1 / factorial;
    return unknown_if(size > 0x7f800000,
                      std::bit_cast<double>(std::bit_cast<u64>(sum) + (std::bit_cast<u64>(shifted) << 52)));
}

[[gnu::always_inline]] inline double binary_logarithm(float number) {
    // The fraction lies between the roots of a half and of two.
    const u32 bits = std::bit_cast<u32>(number);
    const i32 exponent = static_cast<i32>(bits - 0x3f3504f3) >> 23;
    const double fraction = std::bit_cast<float>(bits - (static_cast<u32>(exponent) << 23));
    const double ratio = (fraction - 1) / (fraction + 1), square = ratio * ratio;
    double sum = 1.0 / 15;
#pragma GCC unroll 7
    for (const double odd : {13, 11, 9, 7, 5, 3, 1}) sum = sum * square + 1 / odd;
    return unknown_if(bits - 1 >= 0x7f7fffff, exponent + sum * ratio * (2 * std::numbers::log2e));
}

/// The result is a float already, or else unknown.
template <Rounding rounding>
[[gnu::always_inline]] inline double directed_fused(float a, float b, float c) {
    const double product = double{a} * b, total = product + c, part = total - product;
    const double error = (product - (total - part)) + (c - part);
    const auto bits = std::bit_cast<u64>(total);
    const u64 negative = 0 - (bits >> 63);
    const u64 outwards = rounding == Rounding::Zero ? 0 : rounding == Rounding::Down ? negative : ~negative;
    const u64 rounded = (bits + (outwards & dropped_bits)) & ~u64{dropped_bits};
    const bool is_extreme = (static_cast<u32>(bits >> 52) & 0x7ff) - (1023 - 120) > 240;
    const bool only_seems_exact =
        ((static_cast<u32>(bits) & dropped_bits) == 0) & (std::bit_cast<u64>(error) << 1 != 0);
    return unknown_if(is_extreme | only_seems_exact, std::bit_cast<double>(rounded));
}

/// A NaN loses, and -0 is less than +0.
template <class T, bool takes_most>
[[gnu::always_inline]] inline T extreme_of(T a, T b) {
    const bool is_less = (a < b) | ((a == b) & std::signbit(a));
    return std::isnan(a) | (!std::isnan(b) & (is_less == takes_most)) ? b : a;
}

template <class Integer>
[[gnu::always_inline]] inline Integer clamped_to(double whole, Integer for_nan) {
    using Limits = std::numeric_limits<Integer>;
    return std::isnan(whole) ? for_nan : static_cast<Integer>(std::clamp<double>(whole, Limits::min(), Limits::max()));
}

/// A NaN keeps its sign and the top of its fraction, and becomes quiet.
[[gnu::always_inline]] inline u32 narrowed_double(double value) {
    const auto bits = std::bit_cast<u64>(value);
    const auto nan = static_cast<u32>((bits >> 32 & 0x80000000) | 0x7fc00000 | (bits >> 29 & 0x3fffff));
    return std::isnan(value) ? nan : std::bit_cast<u32>(static_cast<float>(value));
}

void add_estimated(HandlerTable& table) {
    using enum Estimate;
    const auto add = [&table](std::initializer_list<std::string> names, const FastHandler& handler) {
        // An instruction that has a handler of its own keeps it.
        for (const std::string& name : names) {
            table.emplace(name + ".f32", handler);
            table.emplace(name + ".ftz.f32", handler);
        }
    };
    add({"ex2.approx"}, estimated<power_of_two, 1, Rough>);
    add({"lg2.approx"}, estimated<binary_logarithm, 1, Rough>);
    add({"sin.approx"}, estimated<[](double a) { return std::sin(a); }, 1>);
    add({"cos.approx"}, estimated<[](double a) { return std::cos(a); }, 1>);
    add({"rsqrt.approx"}, estimated<[](double a) { return 1 / std::sqrt(a); }, 1>);
    add({"sqrt.approx", "sqrt.rn"}, estimated<[](double a) { return std::sqrt(a); }, 1>);
    add({"rcp.approx", "rcp.rn"}, estimated<[](double a) { return 1 / a; }, 1>);
    add({"div.full", "div.rn"}, estimated<[](double a, double b) { return a / b; }, 2>);
    add({"div.approx"}, estimated<[](double a, double b) { return unknown_if(std::fabs(b) > 0x1p126, a / b); }, 2>);
    add({"add", "add.rn"}, estimated<[](double a, double b) { return a + b; }, 2>);
    add({"sub", "sub.rn"}, estimated<[](double a, double b) { return a - b; }, 2>);
    add({"mul", "mul.rn"}, estimated<[](double a, double b) { return a * b; }, 2>);
    add({"fma.rn"}, estimated<[](double a, double b, double c) { return a * b + c; }, 3, Rough>);
    add({"fma.rz"}, estimated<directed_fused<Rounding::Zero>, 3>);
    add({"fma.rm"}, estimated<directed_fused<Rounding::Down>, 3>);
}

template <Rounding rounding>
void add_roundings(HandlerTable& table, const std::string& name) {
    table["cvt." + name + ".f32.f32"] =
        fast_once<[](float a) { return canonical(static_cast<float>(rounded_to_whole(a, rounding))); }>;
    table["cvt." + name + ".f64.f64"] = fast_once<[](double a) { return rounded_to_whole(a, rounding); }>;
}

}  // namespace

void add_maths_handlers(HandlerTable& table) {
    add_estimated(table);
    add_roundings<Rounding::Nearest>(table, "rni");
    add_roundings<Rounding::Zero>(table, "rzi");
    add_roundings<Rounding::Down>(table, "rmi");
    add_roundings<Rounding::Up>(table, "rpi");
    // The bits of floats from 0 to infinity are in their order, and those of negative ones and NaNs are above them.
    table["cvt.sat.f32.f32"] = fast<[](u32 a) { return std::min(a, 0x3f800000U) & all_if<u32>(a <= 0x7f800000); }>;
    table["cvt.rni.s32.f32"] = fast<[](float a) { return clamped_to<i32>(std::nearbyint(a), 0); }>;
    table["cvt.rzi.s32.f32"] = fast_once<[](float a) { return clamped_to<i32>(a, 0); }>;
    table["cvt.rzi.u32.f32"] = fast_once<[](float a) { return clamped_to<u32>(a, 0); }>;
    table["cvt.rni.s32.f64"] = fast_once<[](double a) { return clamped_to<i32>(std::nearbyint(a), INT32_MIN); }>;
    table["cvt.rzi.s32.f64"] = fast_once<[](double a) { return clamped_to<i32>(a, INT32_MIN); }>;
    table["cvt.rn.f32.f64"] = fast_once<narrowed_double>;
    table["min.f32"] = fast<[](float a, float b) { return canonical(extreme_of<float, false>(a, b)); }>;
    table["max.f32"] = fast<[](float a, float b) { return canonical(extreme_of<float, true>(a, b)); }>;
    table["min.f64"] = fast_once<[](double a, double b) { return extreme_of<double, false>(a, b); }>;
    table["max.f64"] = fast_once<[](double a, double b) { return extreme_of<double, true>(a, b); }>;
    table["copysign.f32"] = fast_once<[](u32 a, u32 b) { return b ^ ((a ^ b) >> 31 << 31); }>;
    table["copysign.f64"] = fast_once<[](u64 a, u64 b) { return b ^ ((a ^ b) >> 63 << 63); }>;
}

}  // namespace gridlens::sim
