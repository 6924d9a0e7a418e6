// Handlers that do all 32 lanes in one loop, which the compiler turns into vector code. Each gives the same result
// as the instruction's formula.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "gpu/sim/fast/vectors.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/ops/rounding.h"

namespace gridlens::sim {
namespace {

struct FastHandler {
    Versions run;
    std::array<Width, 4> widths;  ///< of the destination, then the sources
};

template <class T>
constexpr Width width = std::is_same_v<T, bool> ? Width::Bit
                        : sizeof(T) == 8        ? Width::Wide
                                                : Width::Narrow;

template <auto function, class Result, class... Sources>
[[gnu::always_inline]] inline void run_lanes(const Op& op, OpContext& context) {
    const std::array rows = {context.words(op.from[0]), context.words(op.from[1]), context.words(op.from[2])};
    const auto each = [rows]<std::size_t... n>(u32 lane, std::index_sequence<n...>) {
        return function(lane_of<Sources>(rows[n], lane)...);
    };
    const auto result = [each](u32 lane) { return each(lane, std::index_sequence_for<Sources...>()); };
    if constexpr (std::is_same_v<Result, bool>) {
        u32 bits = 0;
#pragma GCC unroll 4
        for (u32 lane = 0; lane < warp_size; ++lane) bits |= lane_bits[lane] & -static_cast<u32>(result(lane));
        context.set_predicate(op.to[0], bits);
    } else {
        put_each<Result>(context, op.to[0], result);
    }
}

template <auto function, bool widens, class Result, class... Sources>
constexpr FastHandler describe(Result (* /*signature*/)(Sources...)) {
    constexpr Handler run = run_lanes<function, Result, Sources...>;
    // Code for 64 bits is rare once addresses are fused. And which of two NaNs a double gets depends on the
    // instruction.
    if constexpr (widens && sizeof(Result) <= 4 && ((sizeof(Sources) <= 4) && ...)) {
        return {versions_of<run>, {width<Result>, width<Sources>...}};
    } else {
        return {{run, run}, {width<Result>, width<Sources>...}};
    }
}

template <Handler run>
constexpr Versions everywhere = {run, run};

template <auto function>
constexpr FastHandler fast = describe<function, true>(+function);

/// Like `fast`, for an instruction that is too rare, or gains too little, to be worth compiling twice.
template <auto function>
constexpr FastHandler fast_once = describe<function, false>(+function);

template <class Combine>
void run_predicates(const Op& op, OpContext& context) {
    context.set_predicate(op.to[0], Combine()(context.predicate(op.from[0]), context.predicate(op.from[1])));
}

void run_not(const Op& op, OpContext& context) { context.set_predicate(op.to[0], ~context.predicate(op.from[0])); }

template <class T, class Combine>
constexpr FastHandler binary = fast<[](T a, T b) { return Combine()(a, b); }>;

template <class T>
constexpr FastHandler fast_select = fast<[](T a, T b, bool which) { return which ? a : b; }>;

template <class T>
[[gnu::always_inline]] inline T all_if(bool holds) {
    return T{0} - T{holds};
}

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

u32 canonical(float value) { return std::isnan(value) ? 0x7fffffff : std::bit_cast<u32>(value); }

float without_subnormals(float value) { return std::fabs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value; }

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

using Table = std::map<std::string, FastHandler>;

template <class T>
void add_comparisons(Table& table, const std::string& type) {
    table["setp.eq." + type] = binary<T, std::equal_to<T>>;
    table["setp.lt." + type] = binary<T, std::less<T>>;
    table["setp.le." + type] = binary<T, std::less_equal<T>>;
    table["setp.gt." + type] = binary<T, std::greater<T>>;
    table["setp.ge." + type] = binary<T, std::greater_equal<T>>;
    table[(std::is_integral_v<T> ? "setp.ne." : "setp.neu.") + type] = binary<T, std::not_equal_to<T>>;
}

template <class T>
void add_integers(Table& table, const std::string& bits) {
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
    table["div.u" + bits] = fast<[](T a, T b) -> T { return quotient(a, b) | all_if<T>(b == 0); }>;
    table["rem.u" + bits] = fast<[](T a, T b) -> T { return (a - quotient(a, b) * b) | all_if<T>(b == 0); }>;
    add_comparisons<T>(table, "u" + bits);
    add_comparisons<std::make_signed_t<T>>(table, "s" + bits);
}

void add_singles(Table& table) {
    for (const std::string type : {".f32", ".rn.f32"}) {
        table["add" + type] = fast<[](float a, float b) { return canonical(a + b); }>;
        table["sub" + type] = fast<[](float a, float b) { return canonical(a - b); }>;
        table["mul" + type] = fast<[](float a, float b) { return canonical(a * b); }>;
    }
    table["div.rn.f32"] = fast<[](float a, float b) { return canonical(a / b); }>;
    table["fma.rn.f32"] = fast_fused<u32, fuse_floats>;
    table["abs.f32"] = fast_once<[](float a) { return canonical(std::fabs(a)); }>;
    table["neg.f32"] = fast_once<[](float a) { return canonical(-a); }>;
    table["sqrt.rn.f32"] = fast_once<[](float a) { return canonical(std::sqrt(a)); }>;
    table["rcp.approx.ftz.f32"] =
        fast_once<[](float a) { return canonical(without_subnormals(1 / without_subnormals(a))); }>;
    table["cvt.rn.f32.s32"] = fast<[](i32 a) { return static_cast<float>(a); }>;
    table["cvt.rn.f32.u32"] = fast_once<[](u32 a) { return static_cast<float>(a); }>;
    table["cvt.rzi.s32.f32"] = fast_once<[](float a) {
        return std::isnan(a) ? 0 : static_cast<i32>(std::clamp<double>(a, INT32_MIN, INT32_MAX));
    }>;
    add_comparisons<float>(table, "f32");
}

void add_doubles(Table& table) {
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

Table make_table() {
    constexpr std::array predicates = {Width::Bit, Width::Bit, Width::Bit, Width::None};
    Table table = {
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
        {"div.s32", fast<[](i32 a, i32 b) { return signed_quotient(a, b) | all_if<u32>(b == 0); }>},
        {"rem.s32", fast<[](i32 a, i32 b) { return (a - signed_quotient(a, b) * b) | all_if<u32>(b == 0); }>},
        // A bool is kept in 16 bits.
        {"selp.u16", fast_select<u32>},
        {"setp.ne.s16", fast<[](u32 a, u32 b) { return ((a ^ b) & 0xffff) != 0; }>},
    };
    add_integers<u32>(table, "32");
    add_integers<u64>(table, "64");
    add_singles(table);
    add_doubles(table);
    return table;
}

const Table& fast_table() {
    static const Table table = make_table();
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
    const Table& table = fast_table();
    const auto found = table.find(spelling);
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
