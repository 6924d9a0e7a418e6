// Arithmetic on floats. An `.approx` instruction gets the nearest float to the true value, which is within what
// PTX promises for it but is not always the GPU's own answer.
#include <algorithm>
#include <cmath>
#include <map>

#include "gpu/sim/floats.h"
#include "gpu/sim/opcodes.h"

namespace gridlens::sim {
namespace {

using Function = double (*)(const Op& op, double a, double b, double c);

struct FloatOperation {
    std::string_view opcode, sources;
    Function function;
};

double fused(const Op& op, double a, double b, double c) {
    // Unlike the other operations, this one can differ when it is rounded twice.
    if (op.type.bytes != 4 || op.type.pair) return std::fma(a, b, c);
    return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
}

/// A NaN loses, and -0 is less than +0.
double least(const Op& /*op*/, double a, double b, double /*c*/) {
    return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b);
}
double most(const Op& /*op*/, double a, double b, double /*c*/) {
    return a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b);
}

constexpr auto float_operations = std::to_array<FloatOperation>({
    {"add", "tt", [](const Op&, double a, double b, double) { return a + b; }},
    {"sub", "tt", [](const Op&, double a, double b, double) { return a - b; }},
    {"mul", "tt", [](const Op&, double a, double b, double) { return a * b; }},
    {"div", "tt", [](const Op&, double a, double b, double) { return a / b; }},
    {"fma", "ttt", fused},
    {"mad", "ttt", fused},
    {"min", "tt", least},
    {"max", "tt", most},
    {"abs", "t", [](const Op&, double a, double, double) { return std::fabs(a); }},
    {"neg", "t", [](const Op&, double a, double, double) { return -a; }},
    {"rcp", "t", [](const Op&, double a, double, double) { return 1 / a; }},
    {"sqrt", "t", [](const Op&, double a, double, double) { return std::sqrt(a); }},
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

Outputs copy_sign(const Op& op, const Inputs& in) {
    const u64 sign = u64{1} << (op.type.bits() - 1);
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

bool is_float_type(const std::string& modifier) {
    const auto type = type_named(modifier);
    return type && type->is_float();
}

}  // namespace

bool decode_float(Decoder& decoder) {
    const ptx::Instruction& instruction = decoder.instruction();
    if (std::ranges::none_of(instruction.modifiers, is_float_type)) return false;
    if (instruction.opcode == "copysign") {
        emit_formula(decoder, {.formula = copy_sign, .type = decoder.take_type()}, "tt");
        return true;
    }
    if (instruction.opcode == "testp") {
        const auto kind = decoder.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
        require(kind.has_value());
        emit_formula(decoder, {.formula = test_class, .type = decoder.take_type(), .variant = *kind}, "t");
        return true;
    }
    const auto* const entry = std::ranges::find(float_operations, instruction.opcode, &FloatOperation::opcode);
    if (entry == float_operations.end()) return false;
    decoder.ignore({"approx", "full"});
    emit_formula(decoder,
                 {.formula = calculate,
                  .type = decoder.take_type(),
                  .rounding = static_cast<Rounding>(decoder.take_one({"rn", "rz", "rm", "rp"}).value_or(0)),
                  .ftz = decoder.take("ftz"),
                  .saturate = decoder.take("sat"),
                  .variant = static_cast<u8>(entry - float_operations.begin())},
                 entry->sources);
    return true;
}

}  // namespace gridlens::sim
