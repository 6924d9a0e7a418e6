// Handlers that do all 32 lanes in one loop, which the compiler turns into vector code. Each gives the same result
// as the instruction's formula.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "gpu/sim/fast/lane_handlers.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/ops/rounding.h"

namespace gridlens::sim {
namespace {

template <class Combine>
void run_predicates(const Op& op, OpContext& context) {
    context.set_predicate(op.to[0], Combine()(context.predicate(op.from[0]), context.predicate(op.from[1])));
}

void run_not(const Op& op, OpContext& context) { context.set_predicate(op.to[0], ~context.predicate(op.from[0])); }

template <class T, class Combine>
constexpr FastHandler binary = fast<[](T a, T b) { return Combine()(a, b); }>;

template <class T>
constexpr FastHandler fast_select = fast<[](T a, T b, bool which) { return which ? a : b; }>;

// Processors divide doubles several at a time, and integers only singly. A double's quotient of two 32-bit integers
// never rounds up to a whole number. These give any result where `b` is 0.

template <class T>
[[gnu::always_inline]] inline T quotient(T a, T b) {
    const T divisor = b + T{b == 0};
    if constexpr (sizeof(T) == 8) return a / divisor;
    return static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor));
}

[[gnu::always_inline]] inline u32 signed_quotient(i32 a, i32 b) {
    // The least int divided by -1 would not fit.
    const u32 negates = all_if<u32>(b == -1);
    const auto divisor = static_cast<i32>(b + u32{b == 0} + (negates & 2));
    return (static_cast<i32>(static_cast<double>(a) / divisor) ^ negates) - negates;
}

// Where the processor has a fused multiply-add, it is ten times as fast as calling the library for each lane.
#ifdef __x86_64__
#define GRIDLENS_WITH_FMA [[gnu::target_clones("fma", "default")]]
#else
#define GRIDLENS_WITH_FMA
#endif

#ifdef __wasm__
/// WebAssembly has no fused multiply-add. A product of floats is exact as a double, and rounding the sum a second time
/// can only go wrong where the double lies halfway between two floats, or among the subnormal ones.
void fuse_floats(const u32* a, const u32* b, const u32* c, u32* __restrict result) {
    u32 doubtful = 0;
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const double sum = double{lane_of<float>(a, lane)} * lane_of<float>(b, lane) + lane_of<float>(c, lane);
        result[lane] = canonical(static_cast<float>(sum));
        const auto dropped = static_cast<u32>(std::bit_cast<u64>(sum)) << 3;
        doubtful |= all_if<u32>(dropped == 1U << 31) | all_if<u32>((result[lane] & 0x7fffffff) - 1 < 0x800000);
    }
    if (doubtful == 0) return;
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const double sum = narrow_fused(lane_of<float>(a, lane), lane_of<float>(b, lane), lane_of<float>(c, lane));
        result[lane] = canonical(static_cast<float>(sum));
    }
}
#else
GRIDLENS_WITH_FMA void fuse_floats(const u32* a, const u32* b, const u32* c, u32* __restrict result) {
    for (u32 lane = 0; lane < warp_size; ++lane)
        result[lane] = canonical(std::fma(lane_of<float>(a, lane), lane_of<float>(b, lane), lane_of<float>(c, lane)));
}
#endif

GRIDLENS_WITH_FMA void fuse_doubles(const u32* a, const u32* b, const u32* c, double* __restrict result) {
    for (u32 lane = 0; lane < warp_size; ++lane)
        result[lane] = std::fma(lane_of<double>(a, lane), lane_of<double>(b, lane), lane_of<double>(c, lane));
}

template <class T, auto fuse>
void run_fused(const Op& op, OpContext& context) {
    Row<T> row;
    fuse(context.words(op.from[0]), context.words(op.from[1]), context.words(op.from[2]), row.data());
    context.put<T>(op.to[0], row.data());
}

template <class T, auto fuse>
constexpr FastHandler fast_fused = {everywhere<run_fused<T, fuse>>, {width<T>, width<T>, width<T>, width<T>}};

/// The divisor is one power of two in all lanes.
template <class T, bool gives_remainder>
[[gnu::always_inline]] inline void divide_by_shifting(const Op& op, OpContext& context) {
    const u32* const dividends = context.words(op.from[0]);
    const u32 divisor = *context.words(op.from[1]), low_bits = divisor - 1;
    put_each<u32>(context, op.to[0], [=, shift = std::countr_zero(divisor)](u32 lane) {
        // A quotient is rounded towards zero.
        const u32 a = dividends[lane], raised = a + (std::is_signed_v<T> ? (0U - (a >> 31)) & low_bits : 0);
        return gives_remainder ? a - (raised & ~low_bits) : static_cast<u32>(static_cast<T>(raised) >> shift);
    });
}

/// Indices are mostly divided by a power of two that all lanes share, which takes only a shift.
template <class T, bool gives_remainder, auto divide>
[[gnu::always_inline]] inline void run_division(const Op& op, OpContext& context) {
    const u32* const divisors = context.words(op.from[1]);
    const u32 divisor = divisors[0], low_bits = divisor - 1;
    u32 differences = (divisor & low_bits) | (divisor | low_bits) >> 31;
#pragma GCC unroll 4
    for (u32 lane = 0; lane < warp_size; ++lane) differences |= divisors[lane] ^ divisor;
    differences != 0 ? run_lanes<divide, u32, T, T>(op, context) : divide_by_shifting<T, gives_remainder>(op, context);
}

template <class T, bool gives_remainder>
constexpr FastHandler fast_shifting = {versions_of<divide_by_shifting<T, gives_remainder>>,
                                       {Width::Narrow, Width::Narrow, Width::Narrow}};

template <class T, bool gives_remainder, auto divide>
constexpr FastHandler fast_division = {versions_of<run_division<T, gives_remainder, divide>>,
                                       {Width::Narrow, Width::Narrow, Width::Narrow}};

template <class T>
void add_comparisons(HandlerTable& table, const std::string& type) {
    table["setp.eq." + type] = binary<T, std::equal_to<T>>;
    table["setp.lt." + type] = binary<T, std::less<T>>;
    table["setp.le." + type] = binary<T, std::less_equal<T>>;
    table["setp.gt." + type] = binary<T, std::greater<T>>;
    table["setp.ge." + type] = binary<T, std::greater_equal<T>>;
    table[(std::is_integral_v<T> ? "setp.ne." : "setp.neu.") + type] = binary<T, std::not_equal_to<T>>;
}

template <class T>
void add_integers(HandlerTable& table, const std::string& bits) {
    for (const std::string& type : {"s" + bits, "u" + bits}) {
        table["add." + type] = binary<T, std::plus<T>>;
        table["sub." + type] = binary<T, std::minus<T>>;
        table["mul.lo." + type] = binary<T, std::multiplies<T>>;
        table["mad.lo." + type] = fast<[](T a, T b, T c) -> T { return a * b + c; }>;
    }
    for (const char* kind : {"s", "u", "b", "f"}) table[std::string("selp.") + kind + bits] = fast_select<T>;
    table["and.b" + bits] = binary<T, std::bit_and<T>>;
    table["or.b" + bits] = binary<T, std::bit_or<T>>;
    table["xor.b" + bits] = binary<T, std::bit_xor<T>>;
    table["shl.b" + bits] = fast<[](T a, u32 by) -> T { return by < 8 * sizeof(T) ? a << by : 0; }>;
    table["shr.u" + bits] = fast<[](T a, u32 by) -> T { return by < 8 * sizeof(T) ? (a >> by) : 0; }>;
    table["not.b" + bits] = fast<[](T a) -> T { return ~a; }>;
    table["neg.s" + bits] = fast<[](T a) -> T { return 0 - a; }>;
    constexpr auto divide = [](T a, T b) -> T { return quotient(a, b) | all_if<T>(b == 0); };
    constexpr auto remainder = [](T a, T b) -> T { return (a - quotient(a, b) * b) | all_if<T>(b == 0); };
    if constexpr (sizeof(T) == 4) {
        table["div.u32"] = fast_division<u32, false, divide>;
        table["rem.u32"] = fast_division<u32, true, remainder>;
    } else {
        table["div.u64"] = fast<divide>;
        table["rem.u64"] = fast<remainder>;
    }
    add_comparisons<T>(table, "u" + bits);
    add_comparisons<std::make_signed_t<T>>(table, "s" + bits);
}

void add_singles(HandlerTable& table) {
    for (const std::string type : {".f32", ".rn.f32"}) {
        table["add" + type] = fast<[](float a, float b) { return canonical(a + b); }>;
        table["sub" + type] = fast<[](float a, float b) { return canonical(a - b); }>;
        table["mul" + type] = fast<[](float a, float b) { return canonical(a * b); }>;
    }
    table["div.rn.f32"] = fast<[](float a, float b) { return canonical(a / b); }>;
    table["fma.rn.f32"] = fast_fused<u32, fuse_floats>;
    table["abs.f32"] = fast<[](float a) { return canonical(std::fabs(a)); }>;
    table["neg.f32"] = fast<[](float a) { return canonical(-a); }>;
    table["sqrt.rn.f32"] = fast_once<[](float a) { return canonical(std::sqrt(a)); }>;
    table["cvt.rn.f32.s32"] = fast<[](i32 a) { return static_cast<float>(a); }>;
    table["cvt.rn.f32.u32"] = fast_once<[](u32 a) { return static_cast<float>(a); }>;
    add_comparisons<float>(table, "f32");
}

void add_doubles(HandlerTable& table) {
    for (const std::string type : {".f64", ".rn.f64"}) {
        table["add" + type] = binary<double, std::plus<double>>;
        table["sub" + type] = binary<double, std::minus<double>>;
        table["mul" + type] = binary<double, std::multiplies<double>>;
    }
    table["div.rn.f64"] = binary<double, std::divides<double>>;
    table["fma.rn.f64"] = fast_fused<double, fuse_doubles>;
    table["abs.f64"] = fast<[](double a) { return std::fabs(a); }>;
    table["neg.f64"] = fast<[](double a) { return -a; }>;
    table["sqrt.rn.f64"] = fast<[](double a) { return std::sqrt(a); }>;
    table["cvt.rn.f64.s32"] = fast<[](i32 a) { return static_cast<double>(a); }>;
    table["cvt.f64.f32"] = fast<[](float a) { return static_cast<double>(a); }>;
    add_comparisons<double>(table, "f64");
}

/// After a spelling: the last operand is written as a power of two, up to 2^30.
constexpr const char* by_power = " by a power of two";

HandlerTable make_table() {
    constexpr std::array predicates = {Width::Bit, Width::Bit, Width::Bit, Width::None};
    constexpr FastHandler low_half = fast<[](u32 a) { return a & 0xffff; }>;
    HandlerTable table = {
        {"not.pred", {everywhere<run_not>, {Width::Bit, Width::Bit}}},
        {"and.pred", {everywhere<run_predicates<std::bit_and<u32>>>, predicates}},
        {"or.pred", {everywhere<run_predicates<std::bit_or<u32>>>, predicates}},
        {"shr.s32", fast<[](i32 a, u32 by) { return (a >> (by < 31 ? by : 31)); }>},
        {"mul.wide.s32", fast<[](i32 a, i32 b) { return i64{a} * b; }>},
        {"mul.wide.u32", fast<[](u32 a, u32 b) { return u64{a} * b; }>},
        {"cvt.s64.s32", fast<[](i32 a) { return i64{a}; }>},
        {"cvt.u64.u32", fast<[](u32 a) { return u64{a}; }>},
        {"cvt.u32.u64", fast<[](u64 a) { return static_cast<u32>(a); }>},
        {"min.s32", fast<[](i32 a, i32 b) { return std::min(a, b); }>},
        {"max.s32", fast<[](i32 a, i32 b) { return std::max(a, b); }>},
        {"div.s32",
         fast_division<i32, false, [](i32 a, i32 b) { return signed_quotient(a, b) | all_if<u32>(b == 0); }>},
        {"rem.s32",
         fast_division<i32, true, [](i32 a, i32 b) { return (a - signed_quotient(a, b) * b) | all_if<u32>(b == 0); }>},
        {"min.u32", fast_once<[](u32 a, u32 b) { return std::min(a, b); }>},
        {"max.u32", fast_once<[](u32 a, u32 b) { return std::max(a, b); }>},
        {"abs.s32", fast_once<[](u32 a) { return (a >> 31) != 0 ? 0 - a : a; }>},
        {"mul.hi.u32", fast_once<[](u32 a, u32 b) { return static_cast<u32>(u64{a} * b >> 32); }>},
        // A bool, a char and a short are kept in 16 bits.
        {"cvt.u32.u16", low_half},
        {"cvt.u16.u32", low_half},
        {"cvt.s32.s16", fast_once<[](u32 a) { return i32{static_cast<i16>(a)}; }>},
        {"cvt.s32.s8", fast_once<[](u32 a) { return (static_cast<i32>(a << 24) >> 24); }>},
        {"cvt.rn.f32.u16", fast_once<[](u32 a) { return static_cast<float>(static_cast<u16>(a)); }>},
        {"setp.eq.s16", fast_once<[](u32 a, u32 b) { return ((a ^ b) & 0xffff) == 0; }>},
        {"selp.u16", fast_select<u32>},
        {"setp.ne.s16", fast<[](u32 a, u32 b) { return ((a ^ b) & 0xffff) != 0; }>},
    };
    table[std::string("div.s32") + by_power] = fast_shifting<i32, false>;
    table[std::string("rem.s32") + by_power] = fast_shifting<i32, true>;
    table[std::string("div.u32") + by_power] = fast_shifting<u32, false>;
    table[std::string("rem.u32") + by_power] = fast_shifting<u32, true>;
    add_integers<u32>(table, "32");
    add_integers<u64>(table, "64");
    add_singles(table);
    add_doubles(table);
    add_maths_handlers(table);
    return table;
}

const HandlerTable& fast_table() {
    static const HandlerTable table = make_table();
    return table;
}

template <class T>
[[gnu::always_inline]] inline void copy_register(const Op& op, OpContext& context) {
    context.put<T>(op.to[0], context.words(op.from[0]));
}

/// Every array index is scaled by such a shift, and plain x86-64 can only shift all lanes by the same amount.
[[gnu::always_inline]] inline void run_shift_by_constant(const Op& op, OpContext& context) {
    const u32 by = *context.words(op.from[1]);
    const u32* const from = context.words(op.from[0]);
    put_each<u64>(context, op.to[0], [=](u32 lane) { return lane_of<u64>(from, lane) << by; });
}

}  // namespace

Handler fast_handler(const std::string& spelling, const Op& op) {
    const HandlerTable& table = fast_table();
    const ptx::Operand& last = op.source->operands.back();
    const bool is_power = last.kind == ptx::Operand::Kind::Integer && static_cast<u64>(last.value) <= 1U << 30 &&
                          std::has_single_bit(static_cast<u64>(last.value));
    const auto found = table.find(is_power && table.contains(spelling + by_power) ? spelling + by_power : spelling);
    if (found == table.end() || op.to[1] || op.from[2].negated) return nullptr;
    if (found->second.widths != std::array{op.to[0].width, op.from[0].width, op.from[1].width, op.from[2].width})
        return nullptr;
    const bool by_constant = spelling == "shl.b64" && op.source->operands[2].kind == ptx::Operand::Kind::Integer &&
                             static_cast<u64>(op.source->operands[2].value) < 64;
    return by_constant ? run_shift_by_constant : found->second.run.baseline;
}

Handler version_of(Handler handler, DecodeMode mode) {
    static const std::map<Handler, Versions> known = [] {
        std::map<Handler, Versions> all = {{run_shift_by_constant, versions_of<run_shift_by_constant>}};
        for (const auto& [spelling, entry] : fast_table()) all[entry.run.baseline] = entry.run;
        return all;
    }();
    const auto found = known.find(handler);
    return found == known.end() ? handler : found->second.at(mode);
}

Handler copy_handler(const Op& op, DecodeMode mode) {
    if (op.to[0].width != op.from[0].width || op.to[0].width == Width::Bit) return run_copy;
    return (op.to[0].width == Width::Wide ? versions_of<copy_register<u64>> : versions_of<copy_register<u32>>).at(mode);
}

}  // namespace gridlens::sim
