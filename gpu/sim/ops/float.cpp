// Arithmetic on floats. An `.approx` instruction gets the nearest float to the true value, which is within what
// PTX promises for it but is not always the GPU's own answer.
#include <algorithm>
#include <cmath>

#include "gpu/sim/ops/floats.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/ops/rounding.h"

namespace gridlens::sim {
namespace {

using Function = double (*)(const Op& op, double a, double b, double c);

struct FloatOperation {
    std::string_view opcode, sources;
    Function function;
};

/// Unlike the other operations, this one can differ when it is rounded twice to the nearest.
double fused(const Op& op, double a, double b, double c) {
    const auto rounded = [&](double factor, double addend, Rounding rounding) {
        return op.type.bytes == 8 ? rounded_fused(factor, b, addend, rounding) : narrow_fused(factor, b, addend);
    };
    // A sum that cancels is -0 when it is rounded down, and +0 otherwise.
    return op.rounding == Rounding::Down ? -rounded(-a, -c, Rounding::Up) : rounded(a, c, op.rounding);
}

double float_sum(const Op& op, double a, double b, double /*c*/) {
    return op.rounding == Rounding::Nearest ? a + b : fused(op, a, 1, b);
}

double float_difference(const Op& op, double a, double b, double /*c*/) {
    return op.rounding == Rounding::Nearest ? a - b : fused(op, b, -1, a);
}

/// The rounding of the double that stands for a result. A narrower result is rounded later, by result_bits().
Rounding double_rounding(const Op& op) { return op.type.bytes == 8 ? op.rounding : Rounding::Nearest; }

double float_product(const Op& op, double a, double b, double /*c*/) {
    const Rounding rounding = double_rounding(op);
    return rounding == Rounding::Nearest ? a * b : rounded_fused(a, b, std::copysign(0.0, a * b), rounding);
}

/// div.approx multiplies by a reciprocal, which is flushed.
double rough_quotient(const Op& /*op*/, double a, double b, double /*c*/) {
    return std::fabs(b) > 0x1p126 ? a * std::copysign(0.0, b) : a / b;
}

constexpr auto float_operations = std::to_array<FloatOperation>({
    {"add", "tt", float_sum},
    {"sub", "tt", float_difference},
    {"mul", "tt", float_product},
    {"div", "tt", [](const Op& op, double a, double b, double) { return rounded_quotient(a, b, double_rounding(op)); }},
    {"fma", "ttt", fused},
    {"mad", "ttt", fused},
    {"div.approx", "tt", rough_quotient},
    {"abs", "t", [](const Op&, double a, double, double) { return std::fabs(a); }},
    {"neg", "t", [](const Op&, double a, double, double) { return -a; }},
    {"rcp", "t", [](const Op& op, double a, double, double) { return rounded_quotient(1, a, double_rounding(op)); }},
    {"sqrt", "t", [](const Op& op, double a, double, double) { return rounded_root(a, double_rounding(op)); }},
    {"rsqrt", "t", [](const Op&, double a, double, double) { return 1 / std::sqrt(a); }},
    {"sin", "t", [](const Op&, double a, double, double) { return std::sin(a); }},
    {"cos", "t", [](const Op&, double a, double, double) { return std::cos(a); }},
    {"tanh", "t", [](const Op&, double a, double, double) { return std::tanh(a); }},
    {"lg2", "t", [](const Op&, double a, double, double) { return std::log2(a); }},
    {"ex2", "t", [](const Op&, double a, double, double) { return std::exp2(a); }},
});

Outputs calculate(const Op& op, const Inputs& in) {
    const auto part = [&](u32 shift) {
        const auto value = [&](u64 bits) { return float_value(op.type, bits >> shift, op.ftz); };
        return result_bits(op, float_operations[op.variant].function(op, value(in[0]), value(in[1]), value(in[2])))
               << shift;
    };
    return {op.type.pair ? part(0) | part(16) : part(0)};
}

/// rcp and rsqrt of a double with .ftz read and give only its upper word.
Outputs calculate_upper_word(const Op& op, const Inputs& in) {
    constexpr u64 upper = ~u64{0} << 32;
    const u64 bits = calculate(op, {in[0] & upper}).first;
    return {(std::isnan(std::bit_cast<double>(bits)) ? ~u64{0} >> 1 : bits) & upper};
}

enum Extreme : u8 { Maximum = 1, KeepsNan = 2, OfSizes = 4 };

/// Unless the op keeps it, a NaN loses. -0 is less than +0.
u64 extreme_of(const Op& op, u64 first, u64 second) {
    const u64 sign = (op.variant & OfSizes) != 0 ? sign_bit(op.type) : 0;
    const double a = float_value(op.type, first & ~sign, op.ftz), b = float_value(op.type, second & ~sign, op.ftz);
    double result = (a < b || (a == b && std::signbit(a))) != ((op.variant & Maximum) != 0) ? a : b;
    if (std::isunordered(a, b)) result = std::isnan(a) == ((op.variant & KeepsNan) != 0) ? a : b;
    return float_bits(op.type, result) | (std::isnan(result) ? 0 : (first ^ second) & sign);
}

Outputs extreme(const Op& op, const Inputs& in) {
    return {extreme_of(op, in[0], in[1]) | (op.type.pair ? extreme_of(op, in[0] >> 16, in[1] >> 16) << 16 : 0)};
}

Outputs copy_sign(const Op& op, const Inputs& in) {
    const u64 sign = sign_bit(op.type);
    return {(in[0] & sign) | (in[1] & ~sign)};
}

Outputs test_class(const Op& op, const Inputs& in) {
    const double value = float_value(op.type, in[0]);
    const bool subnormal = value != 0 && float_value(op.type, in[0], true) == 0;
    // PTX counts zero as normal.
    const std::array answers = {std::isfinite(value),
                                std::isinf(value),
                                !std::isnan(value),
                                std::isnan(value),
                                std::isfinite(value) && !subnormal,
                                subnormal};
    return {answers[op.variant]};
}

void decode_copysign(Decoder& decoder) {
    emit_with_operands(decoder, {.formula = copy_sign, .type = decoder.take_type()}, "tt");
}

void decode_testp(Decoder& decoder) {
    const u8 kind = decoder.require_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    emit_with_operands(decoder, {.formula = test_class, .type = decoder.take_type(), .variant = kind}, "t");
}

void decode_extreme(Decoder& decoder) {
    const auto how =
        static_cast<u8>((decoder.instruction().opcode == "max" ? Maximum : 0) | (decoder.take("NaN") ? KeepsNan : 0) |
                        (decoder.take("xorsign") && decoder.take("abs") ? OfSizes : 0));
    const Op op = {.formula = extreme, .type = decoder.take_type(), .ftz = decoder.take("ftz"), .variant = how};
    emit_with_operands(decoder, op, "tt");
}

void decode_float_operation(Decoder& decoder) {
    const ptx::Instruction& instruction = decoder.instruction();
    const bool approximate = decoder.take("approx");
    const std::string name = approximate && instruction.opcode == "div" ? "div.approx" : instruction.opcode;
    const auto entry = std::ranges::find(float_operations, name, &FloatOperation::opcode);
    decoder.ignore({"full"});
    Op op = {.formula = calculate,
             .type = decoder.take_type(),
             .rounding = static_cast<Rounding>(decoder.take_one({"rn", "rz", "rm", "rp"}).value_or(0)),
             .ftz = decoder.take("ftz"),
             .saturate = decoder.take("sat"),
             .relu = decoder.take("relu"),
             .variant = static_cast<u8>(entry - float_operations.begin())};
    if (op.ftz && op.type.bytes == 8) op.formula = calculate_upper_word;
    // ptxas accepts some forms that PTX does not define.
    require(approximate || op.formula != calculate_upper_word);
    require(op.rounding == Rounding::Nearest || (op.type.bytes >= 4 && !op.type.pair));
    emit_with_operands(decoder, op, entry->sources);
}

}  // namespace

OpcodeTable float_opcodes() {
    OpcodeTable table = {
        {"copysign", decode_copysign}, {"testp", decode_testp}, {"min", decode_extreme}, {"max", decode_extreme}};
    for (const FloatOperation& each : float_operations)
        table[each.opcode.substr(0, each.opcode.find('.'))] = decode_float_operation;
    return table;
}

}  // namespace gridlens::sim
