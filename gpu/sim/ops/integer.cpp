// Integer arithmetic.
#include <algorithm>

#include "gpu/sim/executor.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

using Big = __int128;
using BigBits = unsigned __int128;

Big number(Type type, u64 bits) {
    const u64 wide = extended(type, bits);
    return type.is_signed() ? Big{static_cast<i64>(wide)} : Big{wide};
}

Outputs fitted(const Op& op, Big value) {
    if (op.relu && value < 0) return {};
    return {static_cast<u64>(op.saturate ? std::clamp<Big>(value, INT32_MIN, INT32_MAX) : value)};
}

/// The carry comes in as the last input, and goes out as the second output.
Outputs sum(const Op& op, u64 a, u64 b, u64 carry) {
    if (op.saturate) return fitted(op, number(op.type, a) + number(op.type, b));
    const BigBits total = BigBits{bits_of(op.type, a)} + bits_of(op.type, b) + carry;
    return {static_cast<u64>(total), static_cast<u64>(total >> op.type.bits())};
}

Outputs add(const Op& op, const Inputs& in) { return sum(op, in[0], in[1], in[3]); }

/// A GPU adds the complement, so its carry means that nothing was borrowed. 128-bit arithmetic relies on that.
Outputs subtract(const Op& op, const Inputs& in) {
    if (op.saturate) return fitted(op, number(op.type, in[0]) - number(op.type, in[1]));
    return sum(op, in[0], ~in[1], op.from[3] ? in[3] : 1);
}

enum Half : u8 { Low, High, Whole };

Outputs multiply_add(const Op& op, const Inputs& in) {
    const BigBits product = static_cast<BigBits>(number(op.type, in[0])) * static_cast<BigBits>(number(op.type, in[1]));
    if (op.variant == Whole) return {static_cast<u64>(product) + in[2]};
    return sum(op, static_cast<u64>(op.variant == High ? product >> op.type.bits() : product), in[2], in[3]);
}

Outputs multiply_add_24(const Op& op, const Inputs& in) {
    const auto part = [&op](u64 bits) { return extended({op.type.kind, 3}, bits); };
    const u64 product = part(in[0]) * part(in[1]);
    return sum(op, op.variant == High ? product >> 16 : product, in[2], 0);
}

// PTX leaves division by zero unspecified; GPUs give all ones.
Outputs divide(const Op& op, const Inputs& in) {
    const u64 a = extended(op.type, in[0]), b = extended(op.type, in[1]);
    if (b == 0) return {~u64{0}};
    if (!op.type.is_signed()) return {a / b};
    return {b == ~u64{0} ? 0 - a : static_cast<u64>(static_cast<i64>(a) / static_cast<i64>(b))};
}

Outputs remainder(const Op& op, const Inputs& in) {
    if (extended(op.type, in[1]) == 0) return {~u64{0}};
    return {in[0] - divide(op, in).first * in[1]};
}

/// An op of its own, so that the optimiser may move or drop the division that follows it.
void watch_divisor(const Op& op, OpContext& context) {
    const u32* const row = context.words(op.from[0]);
    if (op.from[0].width == Width::Narrow && op.type.bytes == 4) {
        u32 zeros = 0;
        for (u32 lane = 0; lane < warp_size; ++lane) zeros |= row[lane] == 0 ? 1 : 0;
        if (zeros == 0) return;
    }
    for (const u32 lane : EachLane(context.lanes)) {
        if (bits_of(op.type, context.get(op.from[0], lane)) != 0) continue;
        return context.executor.report({.kind = FindingKind::DivisionByZero,
                                        .thread = context.thread(lane),
                                        .line = context.line(op),
                                        .tolerated = true});
    }
}

Big magnitude(Big value) { return value < 0 ? -value : value; }

Outputs absolute(const Op& op, const Inputs& in) { return fitted(op, magnitude(number(op.type, in[0]))); }
Outputs least(const Op& op, const Inputs& in) {
    return fitted(op, std::min(number(op.type, in[0]), number(op.type, in[1])));
}
Outputs most(const Op& op, const Inputs& in) {
    return fitted(op, std::max(number(op.type, in[0]), number(op.type, in[1])));
}

Outputs add_distance(const Op& op, const Inputs& in) {
    return fitted(op, magnitude(number(op.type, in[0]) - number(op.type, in[1])) + in[2]);
}

/// The op's `count` parts of the first source, times as many bytes of the second from byte `offset` on.
Outputs dot_product(const Op& op, const Inputs& in) {
    const Type part = {op.type.kind, static_cast<u8>(4 / op.count)};
    u64 total = in[2];
    for (u32 at = 0; at < op.count; ++at) {
        total += extended(part, in[0] >> (at * part.bits())) *
                 extended({op.source_type.kind, 1}, in[1] >> (8 * (op.offset + at)));
    }
    return {total};
}

constexpr u8 summed_distances = 1;

/// Between each of the `count` parts of two words.
Outputs part_distances(const Op& op, const Inputs& in) {
    const Type first = {op.type.kind, static_cast<u8>(4 / op.count)}, second = {op.source_type.kind, first.bytes};
    u64 total = in[2], parts = 0;
    for (u32 shift = 0; shift < 32; shift += first.bits()) {
        const auto distance =
            static_cast<u64>(magnitude(number(first, in[0] >> shift) - number(second, in[1] >> shift)));
        total += distance;
        parts |= bits_of(first, distance) << shift;
    }
    return {op.variant == summed_distances ? total : parts};
}

template <Formula formula>
Outputs on_both_halves(const Op& op, const Inputs& in) {
    return {(formula(op, in).first & 0xffff) | formula(op, {in[0] >> 16, in[1] >> 16}).first << 16};
}

constexpr auto integer_operations = std::to_array<OpcodeFormula>({
    {"add", add, "tt"},
    {"addc", add, "tt"},
    {"sub", subtract, "tt"},
    {"subc", subtract, "tt"},
    {"mul", multiply_add, "tt"},
    {"mad", multiply_add, "ttt"},
    {"madc", multiply_add, "ttt"},
    {"mul24", multiply_add_24, "tt"},
    {"mad24", multiply_add_24, "ttt"},
    {"div", divide, "tt"},
    {"rem", remainder, "tt"},
    {"abs", absolute, "t"},
    {"min", least, "tt"},
    {"max", most, "tt"},
    {"sad", add_distance, "ttt"},
    {"neg", [](const Op&, const Inputs& in) { return Outputs{0 - in[0]}; }, "t"},
    {"dp2a", dot_product, "ttt"},
    {"dp4a", dot_product, "ttt"},
    {"vabsdiff2", part_distances, "ttt"},
    {"vabsdiff4", part_distances, "ttt"},
});

void decode_integer(Decoder& decoder) {
    const std::string& opcode = decoder.instruction().opcode;
    auto [name, formula, sources] = *std::ranges::find(integer_operations, opcode, &OpcodeFormula::opcode);
    Op op = {.formula = formula, .relu = decoder.take("relu")};
    if (const auto pair = decoder.take_one({"u16x2", "s16x2"})) {
        op.type = {*pair == 0 ? Type::Kind::Unsigned : Type::Kind::Signed, 2, true};
        op.formula = formula == add     ? on_both_halves<add>
                     : formula == least ? on_both_halves<least>
                                        : on_both_halves<most>;
    } else {
        op.type = decoder.take_type();
    }
    op.saturate = formula != part_distances && decoder.take("sat");
    require(!op.type.is_float());
    if (formula == multiply_add || formula == multiply_add_24) {
        op.variant = decoder.require_one({"lo", "hi", "wide"});
        if (opcode == "mad" && op.variant == Whole) sources = "ttw";
    } else if (formula == dot_product) {
        op.source_type = decoder.take_type();
        op.count = opcode == "dp4a" ? 4 : 2;
        op.offset = decoder.take_one({"lo", "hi"}) == 1 ? 2 : 0;
    } else if (formula == part_distances) {
        // The first type is the result's, which matters only to .sat.
        op.type = decoder.take_type();
        op.source_type = decoder.take_type();
        op.count = opcode == "vabsdiff4" ? 4 : 2;
        op.variant = decoder.take("add") ? summed_distances : 0;
    }
    if (decoder.take("cc")) op.to[1] = decoder.carry_flag();
    if (opcode == "addc" || opcode == "subc" || opcode == "madc") op.from[3] = decoder.carry_flag();
    if (formula == divide || formula == remainder) {
        const ptx::Operand& divisor = decoder.operand(2);
        if (divisor.kind != ptx::Operand::Kind::Integer || divisor.value == 0)
            decoder.emit({.run = watch_divisor, .from = {decoder.source(divisor, op.type)}, .type = op.type});
    }
    emit_with_operands(decoder, op, sources);
}

}  // namespace

OpcodeTable integer_opcodes() {
    OpcodeTable table;
    for (const OpcodeFormula& each : integer_operations) table[each.opcode] = decode_integer;
    return table;
}

}  // namespace gridlens::sim
