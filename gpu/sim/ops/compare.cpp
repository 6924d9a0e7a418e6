// Comparing and choosing: setp, set, selp and slct.
#include "gpu/sim/ops/floats.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// A comparison is the set of outcomes that make it true. Above those bits is how it combines with a predicate.
enum Relation : u8 { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
enum Combination : u8 { Alone, And, Or, Xor };
constexpr int combination_shift = 4;

template <class T>
Relation relation_of(T a, T b) {
    return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
}

bool holds(const Op& op, u64 a, u64 b) {
    const Type type = op.source_type;
    if (type.is_float())
        return (op.variant & relation_of(float_value(type, a, op.ftz), float_value(type, b, op.ftz))) != 0;
    const u64 flip = type.is_signed() ? u64{1} << 63 : 0;
    return (op.variant & relation_of(extended(type, a) ^ flip, extended(type, b) ^ flip)) != 0;
}

bool combined(const Op& op, bool result, u64 predicate) {
    switch (op.variant >> combination_shift) {
        case And: return result && predicate != 0;
        case Or: return result || predicate != 0;
        case Xor: return result != (predicate != 0);
        default: return result;
    }
}

Outputs set_predicates(const Op& op, const Inputs& in) {
    const bool first = holds(op, in[0], in[1]);
    const bool second = op.source_type.pair ? holds(op, in[0] >> 16, in[1] >> 16) : !first;
    return {combined(op, first, in[2]), combined(op, second, in[2])};
}

Outputs set_value(const Op& op, const Inputs& in) {
    const u64 truth = op.type.is_float() ? float_bits(op.type, 1) : ~u64{0};
    const Outputs both = set_predicates(op, in);
    return {op.source_type.pair ? (truth & 0xffff) * (both.first | both.second << 16) : truth * both.first};
}

Outputs select(const Op& /*op*/, const Inputs& in) { return {in[2] != 0 ? in[0] : in[1]}; }
Outputs select_by_sign(const Op& op, const Inputs& in) { return {holds(op, in[2], 0) ? in[0] : in[1]}; }

u8 take_comparison(Decoder& decoder) {
    if (const auto at = decoder.take_one(
            {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"})) {
        return static_cast<u8>(*at + 1);
    }
    return std::array<u8, 4>{Less, Less | Equal, Greater,
                             Greater | Equal}[decoder.require_one({"lo", "ls", "hi", "hs"})];
}

void decode_selp(Decoder& decoder) {
    emit_with_operands(decoder, {.formula = select, .type = decoder.take_type()}, "ttp");
}

void decode_slct(Decoder& decoder) {
    const Op op = {.formula = select_by_sign,
                   .type = decoder.take_type(),
                   .source_type = decoder.take_type(),
                   .ftz = decoder.take("ftz"),
                   .variant = Greater | Equal};
    emit_with_operands(decoder, op, "tts");
}

void decode_set(Decoder& decoder) {
    const bool sets_value = decoder.instruction().opcode == "set";
    Op op = {.formula = sets_value ? set_value : set_predicates, .ftz = decoder.take("ftz")};
    if (sets_value) op.type = decoder.take_type();
    op.source_type = decoder.take_type();
    const auto combination = decoder.take_one({"and", "or", "xor"});
    op.variant =
        static_cast<u8>(take_comparison(decoder) | (combination ? *combination + And : Alone) << combination_shift);
    emit_with_operands(decoder, op, combination ? "ssp" : "ss");
}

}  // namespace

OpcodeTable compare_opcodes() {
    return {{"selp", decode_selp}, {"slct", decode_slct}, {"set", decode_set}, {"setp", decode_set}};
}

}  // namespace gridlens::sim
