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
constexpr u64 dropped_bits = (1U << 29) - 1;
/// An estimate may be wrong by this many last places of a double, which is about 2 parts in 10^12.
constexpr u64 estimate_error = 1U << 14;
constexpr u64 double_sign = u64{1} << 63;

enum class Estimate : u8 { Rough, AsTheFormula };

// Compilers make vector code of a loop only while all its numbers have one size, and it has no branch. So estimates are
// made of doubles and their bits, with these in place of comparisons.

[[gnu::always_inline]] constexpr u64 as_bits(double value) { return std::bit_cast<u64>(value); }
[[gnu::always_inline]] constexpr double as_double(u64 bits) { return std::bit_cast<double>(bits); }
/// The bits of a magnitude are in the order of the magnitudes, with the NaNs last.
[[gnu::always_inline]] constexpr u64 size_of(double value) { return as_bits(value) & ~double_sign; }
/// All ones if `a` is less than `b`. Neither has its top bit.
[[gnu::always_inline]] constexpr u64 if_below(u64 a, u64 b) { return 0 - ((a - b) >> 63); }
[[gnu::always_inline]] constexpr u64 if_between(u64 low, u64 a, u64 high) {
    return if_below(low, a) & if_below(a, high);
}
/// A NaN if `doubts` is all ones.
[[gnu::always_inline]] constexpr double unknown_if(u64 doubts, double value) {
    return as_double(as_bits(value) | doubts);
}

constexpr u64 infinite_size = size_of(std::numeric_limits<double>::infinity());

/// For an instruction on floats whose result is a double, rounded. `estimate` gives that double, or a NaN if it cannot.
/// The formula does the few lanes where the estimate's error, a NaN or a subnormal could matter.
template <auto estimate, Estimate kind, std::size_t... source>
[[gnu::always_inline]] inline void run_estimated(const Op& op, OpContext& context) {
    const std::array rows = {context.words(op.from[source])...};
    std::array<Row<double>, sizeof...(source)> operands;
    u32 doubtful = 0;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        for (u32 lane = 0; lane < warp_size; ++lane) operands[at][lane] = lane_of<float>(rows[at], lane);
        for (u32 lane = 0; op.ftz && lane < warp_size; ++lane)
            doubtful |= lane_bits[lane] & all_if<u32>((rows[at][lane] & 0x7fffffff) - 1 < 0x7fffff);
    }
    Row<double> values;
#pragma GCC unroll 4
    for (u32 lane = 0; lane < warp_size; ++lane) values[lane] = estimate(operands[source][lane]...);
    Row<u64> doubts;
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const u64 size = size_of(values[lane]), halfway = dropped_bits / 2;
        doubts[lane] = if_below(infinite_size, size) | if_between(size_of(0x1p-152), size, size_of(0x1p-125));
        if (kind == Estimate::Rough)
            doubts[lane] |= if_between(halfway - estimate_error, size & dropped_bits, halfway + estimate_error);
    }
    for (u32 lane = 0; lane < warp_size; ++lane) doubtful |= lane_bits[lane] & static_cast<u32>(doubts[lane]);
    Row<float> results;
    for (u32 lane = 0; lane < warp_size; ++lane) results[lane] = static_cast<float>(values[lane]);
    for (const u32 lane : EachLane(doubtful & context.lanes)) {
        const auto bits = static_cast<u32>(op.formula(op, {rows[source][lane]...}).first);
        std::memcpy(&results[lane], &bits, sizeof bits);
    }
    context.put<u32>(op.to[0], results.data());
}

template <auto estimate, Estimate kind, std::size_t... source>
constexpr FastHandler describe_estimated(std::index_sequence<source...> /*sources*/) {
    return {versions_of<run_estimated<estimate, kind, source...>>,
            {Width::Narrow, (static_cast<void>(source), Width::Narrow)...}};
}

template <auto estimate, std::size_t sources, Estimate kind = Estimate::AsTheFormula>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): the linter takes the enumerator for a cast.
constexpr FastHandler estimated = describe_estimated<estimate, kind>(std::make_index_sequence<sources>());

[[gnu::always_inline]] inline double power_of_two(double power) {
    // Beyond 200, the result is zero or infinite anyway.
    const u64 size = size_of(power), excess = (size - size_of(200)) & if_below(size_of(200), size);
    const double x = as_double(as_bits(power) - excess);
    // Adding this rounds to a whole number, which is then in the lowest bits.
    constexpr double shifter = 0x1.8p52;
    const double shifted = x + shifter, y = (x - (shifted - shifter)) * std::numbers::ln2, square = y * y;
    const double even =
        1 + square * (1.0 / 2 +
                      square * (1.0 / 24 + square * (1.0 / 720 + square * (1.0 / 40320 + square * (1.0 / 3628800)))));
    const double odd = 1 + square * (1.0 / 6 + square * (1.0 / 120 + square * (1.0 / 5040 + square * (1.0 / 362880))));
    return unknown_if(if_below(infinite_size, size), as_double(as_bits(even + y * odd) + (as_bits(shifted) << 52)));
}

[[gnu::always_inline]] inline double binary_logarithm(double number) {
    // The fraction lies between the roots of a half and of two.
    const u64 bits = as_bits(number), biased = (bits + as_bits(1) - as_bits(std::numbers::sqrt2 / 2)) >> 52;
    const double exponent = as_double(as_bits(0x1p52) | biased) - (0x1p52 + 1023);
    const double fraction = as_double(bits - (biased << 52) + as_bits(1));
    const double ratio = (fraction - 1) / (fraction + 1), square = ratio * ratio, fourth = square * square;
    const double sum = 1 + fourth * (1.0 / 5 + fourth * (1.0 / 9 + fourth * (1.0 / 13))) +
                       square * (1.0 / 3 + fourth * (1.0 / 7 + fourth * (1.0 / 11 + fourth * (1.0 / 15))));
    const u64 is_odd = (0 - (bits >> 63)) | ~if_between(0, size_of(number), infinite_size);
    return unknown_if(is_odd, exponent + sum * ratio * (2 * std::numbers::log2e));
}

/// The result is a float already, or else unknown.
template <Rounding rounding>
[[gnu::always_inline]] inline double directed_fused(double a, double b, double c) {
    const double product = a * b, total = product + c, part = total - product;
    const double error = (product - (total - part)) + (c - part);
    const u64 bits = as_bits(total), outwards = rounding == Rounding::Down ? 0 - (bits >> 63) : 0;
    const u64 is_extreme = ~if_between(size_of(0x1p-120), size_of(total), size_of(0x1p120));
    const u64 only_seems_exact = if_below(bits & dropped_bits, 1) & if_below(0, size_of(error));
    return unknown_if(is_extreme | only_seems_exact, as_double((bits + (outwards & dropped_bits)) & ~dropped_bits));
}

/// A NaN loses, and -0 is less than +0.
template <class T, bool takes_most>
[[gnu::always_inline]] inline T extreme_of(T a, T b) {
    const bool is_less = (a < b) | ((a == b) & std::signbit(a));
    const bool a_is_nan = std::isnan(a), b_is_nan = std::isnan(b);
    return a_is_nan | (!b_is_nan & (is_less == takes_most)) ? b : a;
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
    add({"div.approx"},
        estimated<[](double a, double b) { return unknown_if(if_below(size_of(0x1p126), size_of(b)), a / b); }, 2>);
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
