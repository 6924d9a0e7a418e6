// Handlers that do all 32 lanes in one loop, which the compiler turns into vector code. Each gives the same result
// as the instruction's formula.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "gpu/sim/opcodes.h"
#include "gpu/sim/warp.h"

namespace gridlens::sim {
namespace {

struct Fast {
    Handler run;
    std::array<Width, 4> widths;  ///< of the destination, then the sources
};

template <class T>
constexpr Width width = std::is_same_v<T, bool> ? Width::Bit
                        : sizeof(T) == 8        ? Width::Wide
                                                : Width::Narrow;

template <class T>
T at(const u32* row, u32 lane) {
    if constexpr (std::is_same_v<T, bool>) {
        return (*row & lane_bits[lane]) != 0;
    } else {
        T value;
        std::memcpy(&value, reinterpret_cast<const std::byte*>(row) + lane * sizeof(T), sizeof value);
        return value;
    }
}

template <auto function, class Result, class... Sources>
void run_lanes(const Op& op, Context& context) {
    const std::array rows = {context.words(op.from[0]), context.words(op.from[1]), context.words(op.from[2])};
    const auto result = [&rows]<std::size_t... n>(u32 lane, std::index_sequence<n...>) {
        return function(at<Sources>(rows[n], lane)...);
    };
    constexpr std::index_sequence_for<Sources...> each;
    if constexpr (std::is_same_v<Result, bool>) {
        u32 bits = 0;
        for (u32 lane = 0; lane < warp_size; ++lane) bits |= lane_bits[lane] & -static_cast<u32>(result(lane, each));
        context.set_predicate(op.to[0], bits);
    } else {
        Row<Result> row;

#pragma GCC unroll 8
        for (u32 lane = 0; lane < warp_size; ++lane) row[lane] = result(lane, each);
        context.put<Result>(op.to[0], row.data());
    }
}

template <auto function, class Result, class... Sources>
constexpr Fast describe(Result (* /*signature*/)(Sources...)) {
    return {run_lanes<function, Result, Sources...>, {width<Result>, width<Sources>...}};
}

template <auto function>
constexpr Fast fast = describe<function>(+function);

template <class Combine>
void run_predicates(const Op& op, Context& context) {
    context.set_predicate(op.to[0], Combine()(context.predicate(op.from[0]), context.predicate(op.from[1])));
}

void run_not(const Op& op, Context& context) { context.set_predicate(op.to[0], ~context.predicate(op.from[0])); }

template <class T, class Combine>
constexpr Fast binary = fast<[](T a, T b) { return Combine()(a, b); }>;

template <class T>
constexpr Fast fast_select = fast<[](T a, T b, bool which) { return which ? a : b; }>;

u32 canonical(float value) { return std::isnan(value) ? 0x7fffffff : std::bit_cast<u32>(value); }

float without_subnormals(float value) { return std::fabs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value; }

// Where the processor has a fused multiply-add, it is ten times as fast as calling the library for each lane.
#ifdef __x86_64__
#define GRIDLENS_WITH_FMA [[gnu::target_clones("fma", "default")]]
#else
#define GRIDLENS_WITH_FMA
#endif

GRIDLENS_WITH_FMA void fuse_floats(const u32* a, const u32* b, const u32* c, u32* __restrict result) {
    for (u32 lane = 0; lane < warp_size; ++lane)
        result[lane] = canonical(std::fma(at<float>(a, lane), at<float>(b, lane), at<float>(c, lane)));
}

GRIDLENS_WITH_FMA void fuse_doubles(const u32* a, const u32* b, const u32* c, double* __restrict result) {
    for (u32 lane = 0; lane < warp_size; ++lane)
        result[lane] = std::fma(at<double>(a, lane), at<double>(b, lane), at<double>(c, lane));
}

template <class T, auto fuse>
void run_fused(const Op& op, Context& context) {
    Row<T> row;
    fuse(context.words(op.from[0]), context.words(op.from[1]), context.words(op.from[2]), row.data());
    context.put<T>(op.to[0], row.data());
}

template <class T, auto fuse>
constexpr Fast fast_fused = {run_fused<T, fuse>, {width<T>, width<T>, width<T>, width<T>}};

using Table = std::map<std::string, Fast>;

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
    table["div.u" + bits] = fast<[](T a, T b) -> T { return b == 0 ? ~T{0} : a / b; }>;
    table["rem.u" + bits] = fast<[](T a, T b) -> T { return b == 0 ? ~T{0} : a % b; }>;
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
    table["abs.f32"] = fast<[](float a) { return canonical(std::fabs(a)); }>;
    table["neg.f32"] = fast<[](float a) { return canonical(-a); }>;
    table["sqrt.rn.f32"] = fast<[](float a) { return canonical(std::sqrt(a)); }>;
    table["rcp.approx.ftz.f32"] =
        fast<[](float a) { return canonical(without_subnormals(1 / without_subnormals(a))); }>;
    table["cvt.rn.f32.s32"] = fast<[](i32 a) { return static_cast<float>(a); }>;
    table["cvt.rn.f32.u32"] = fast<[](u32 a) { return static_cast<float>(a); }>;
    table["cvt.rzi.s32.f32"] =
        fast<[](float a) { return std::isnan(a) ? 0 : static_cast<i32>(std::clamp<double>(a, INT32_MIN, INT32_MAX)); }>;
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
        {"not.pred", {run_not, {Width::Bit, Width::Bit}}},
        {"and.pred", {run_predicates<std::bit_and<u32>>, predicates}},
        {"or.pred", {run_predicates<std::bit_or<u32>>, predicates}},
        {"shr.s32", fast<[](i32 a, u32 by) { return (a >> (by < 31 ? by : 31)); }>},
        {"mul.wide.s32", fast<[](i32 a, i32 b) { return i64{a} * b; }>},
        {"mul.wide.u32", fast<[](u32 a, u32 b) { return u64{a} * b; }>},
        {"cvt.s64.s32", fast<[](i32 a) { return i64{a}; }>},
        {"cvt.u64.u32", fast<[](u32 a) { return u64{a}; }>},
        {"cvt.u32.u64", fast<[](u64 a) { return static_cast<u32>(a); }>},
        {"min.s32", fast<[](i32 a, i32 b) { return std::min(a, b); }>},
        {"max.s32", fast<[](i32 a, i32 b) { return std::max(a, b); }>},
        {"div.s32", fast<[](i32 a, i32 b) -> u32 { return b == 0    ? ~0U
                                                          : b == -1 ? 0U - a
                                                                    : a / b; }>},
        {"rem.s32", fast<[](i32 a, i32 b) { return b == 0    ? -1
                                                   : b == -1 ? 0
                                                             : a % b; }>},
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

/// Every array index is scaled by such a shift, and plain x86-64 can only shift all lanes by the same amount.
void run_shift_by_constant(const Op& op, Context& context) {
    const u32 by = *context.words(op.from[1]);
    const u32* const from = context.words(op.from[0]);
    Row<u64> row;
    for (u32 lane = 0; lane < warp_size; ++lane) row[lane] = at<u64>(from, lane) << by;
    context.put<u64>(op.to[0], row.data());
}

}  // namespace

Handler fast_handler(const std::string& spelling, const Op& op) {
    static const Table table = make_table();
    const auto found = table.find(spelling);
    if (found == table.end() || op.to[1] || op.from[2].negated) return nullptr;
    if (found->second.widths != std::array{op.to[0].width, op.from[0].width, op.from[1].width, op.from[2].width})
        return nullptr;
    const bool by_constant = spelling == "shl.b64" && op.source->operands[2].kind == ptx::Operand::Kind::Integer &&
                             static_cast<u64>(op.source->operands[2].value) < 64;
    return by_constant ? run_shift_by_constant : found->second.run;
}

}  // namespace gridlens::sim
