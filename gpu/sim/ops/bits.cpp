// Logic, shifts, and operations on the bits and bytes of a word.
#include <algorithm>

#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

u64 low_bits(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

/// Shifts in copies of the sign for a signed type, and zeros for any other.
u64 shifted_right(Type type, u64 bits, u64 by) {
    const u64 wide = extended(type, bits);
    if (type.is_signed()) return static_cast<u64>(static_cast<i64>(wide) >> std::min<u64>(by, 63));
    return by < 64 ? wide >> by : 0;
}

Outputs shift_left(const Op& /*op*/, const Inputs& in) {
    const auto by = static_cast<u32>(in[1]);
    return {by < 64 ? in[0] << by : 0};
}

Outputs shift_right(const Op& op, const Inputs& in) { return {shifted_right(op.type, in[0], static_cast<u32>(in[1]))}; }

enum Funnel : u8 { Right = 1, Clamp = 2 };

Outputs funnel_shift(const Op& op, const Inputs& in) {
    const u64 by = (op.variant & Clamp) != 0 ? std::min(static_cast<u32>(in[2]), 32U) : in[2] % 32;
    const u64 both = in[1] << 32 | static_cast<u32>(in[0]);
    return {(op.variant & Right) != 0 ? both >> by : both << by >> 32};
}

Outputs count_ones(const Op& op, const Inputs& in) {
    return {static_cast<u64>(std::popcount(bits_of(op.type, in[0])))};
}
Outputs count_zeros(const Op& op, const Inputs& in) {
    return {op.type.bits() - static_cast<u64>(std::bit_width(bits_of(op.type, in[0])))};
}

Outputs find_top_bit(const Op& op, const Inputs& in) {
    const u64 signs = shifted_right(op.type, in[0], 64);
    const auto length = static_cast<u64>(std::bit_width(extended(op.type, in[0]) ^ signs));
    return {length == 0 ? ~u64{0} : op.variant != 0 ? op.type.bits() - length : length - 1};
}

Outputs reverse(const Op& op, const Inputs& in) {
    u64 result = 0;
    for (u32 bit = 0; bit < op.type.bits(); ++bit) result = result << 1 | (in[0] >> bit & 1);
    return {result};
}

Outputs extract_field(const Op& op, const Inputs& in) {
    const u64 length = in[2] & 0xff;
    const u64 field = shifted_right(op.type, in[0], in[1] & 0xff) & low_bits(length);
    const bool negative = op.type.is_signed() && length != 0 && (field >> (std::min<u64>(length, 64) - 1)) != 0;
    return {negative ? field | ~low_bits(length) : field};
}

Outputs insert_field(const Op& /*op*/, const Inputs& in) {
    const u64 start = in[2] & 0xff;
    if (start >= 64) return {in[1]};
    const u64 mask = low_bits(in[3] & 0xff) << start;
    return {(in[1] & ~mask) | (in[0] << start & mask)};
}

/// Wrapped or clamped, as the op's variant says.
u64 within_word(const Op& op, u64 count) {
    return op.variant != 0 ? std::min(static_cast<u32>(count), 32U) : count % 32;
}

Outputs bit_mask(const Op& op, const Inputs& in) {
    return {low_bits(within_word(op, in[1])) << within_word(op, in[0])};
}

Outputs extend_low_bits(const Op& op, const Inputs& in) {
    return extract_field(op, {in[0], 0, within_word(op, in[1])});
}

Outputs find_nth_set(const Op& /*op*/, const Inputs& in) {
    const auto offset = static_cast<i32>(in[2]);
    i64 left = std::max<i64>(std::abs(i64{offset}), 1);
    for (auto bit = static_cast<u32>(in[1]); bit < 32; bit += offset < 0 ? ~0U : 1) {
        if ((in[0] >> bit & 1) != 0 && --left == 0) return {bit};
        if (offset == 0) break;
    }
    return {~u64{0}};
}

/// For each mode of prmt, the selectors that its four choices stand for.
constexpr std::array<std::array<u16, 4>, 6> named_permutations = {{{0x3210, 0x4321, 0x5432, 0x6543},
                                                                   {0x5670, 0x6701, 0x7012, 0x0123},
                                                                   {0x0000, 0x1111, 0x2222, 0x3333},
                                                                   {0x3210, 0x3211, 0x3222, 0x3333},
                                                                   {0x0000, 0x1110, 0x2210, 0x3210},
                                                                   {0x1010, 0x3232, 0x1010, 0x3232}}};

Outputs permute(const Op& op, const Inputs& in) {
    const u64 selectors = op.variant < named_permutations.size() ? named_permutations[op.variant][in[2] % 4] : in[2];
    const u64 both = in[1] << 32 | static_cast<u32>(in[0]);
    u64 result = 0;
    for (u32 byte = 0; byte < 4; ++byte) {
        const u64 selector = selectors >> (4 * byte);
        const u64 picked = both >> (8 * (selector & 7)) & 0xff;
        result |= ((selector & 8) != 0 ? (picked >> 7) * 0xff : picked) << (8 * byte);
    }
    return {result};
}

Outputs look_up(const Op& /*op*/, const Inputs& in) {
    u64 result = 0;
    for (u32 row = 0; row < 8; ++row) {
        const auto side = [&](u32 input) { return (row >> (2 - input) & 1) != 0 ? in[input] : ~in[input]; };
        if ((in[3] >> row & 1) != 0) result |= side(0) & side(1) & side(2);
    }
    return {result};
}

constexpr auto bit_operations = std::to_array<OpcodeFormula>({
    {"not", [](const Op&, const Inputs& in) { return Outputs{~in[0]}; }, "t"},
    {"cnot", [](const Op& op, const Inputs& in) { return Outputs{bits_of(op.type, in[0]) == 0}; }, "t"},
    {"and", [](const Op&, const Inputs& in) { return Outputs{in[0] & in[1]}; }, "tt"},
    {"or", [](const Op&, const Inputs& in) { return Outputs{in[0] | in[1]}; }, "tt"},
    {"xor", [](const Op&, const Inputs& in) { return Outputs{in[0] ^ in[1]}; }, "tt"},
    {"shl", shift_left, "tu"},
    {"shr", shift_right, "tu"},
    {"shf", funnel_shift, "ttu"},
    {"popc", count_ones, "t"},
    {"clz", count_zeros, "t"},
    {"bfind", find_top_bit, "t"},
    {"brev", reverse, "t"},
    {"bfe", extract_field, "tuu"},
    {"bfi", insert_field, "ttuu"},
    {"bmsk", bit_mask, "uu"},
    {"fns", find_nth_set, "uuu"},
    {"prmt", permute, "ttt"},
    {"lop3", look_up, "tttu"},
    {"szext", extend_low_bits, "tu"},
});

void decode_bits(Decoder& decoder) {
    const std::string& opcode = decoder.instruction().opcode;
    const auto found = std::ranges::find(bit_operations, opcode, &OpcodeFormula::opcode);
    Op op = {.formula = found->formula, .type = decoder.take_type()};
    require(!op.type.is_float());
    if (opcode == "shf") {
        op.variant = static_cast<u8>((decoder.take_one({"l", "r"}) == 1 ? Right : 0) |
                                     (decoder.take_one({"wrap", "clamp"}) == 1 ? Clamp : 0));
    } else if (opcode == "bmsk" || opcode == "szext") {
        op.variant = decoder.take_one({"wrap", "clamp"}).value_or(0);
    } else if (opcode == "bfind") {
        op.variant = decoder.take("shiftamt") ? 1 : 0;
    } else if (opcode == "prmt") {
        op.variant = decoder.take_one({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}).value_or(named_permutations.size());
    }
    emit_with_operands(decoder, op, found->sources);
}

}  // namespace

OpcodeTable bit_opcodes() {
    OpcodeTable table;
    for (const OpcodeFormula& each : bit_operations) table[each.opcode] = decode_bits;
    return table;
}

}  // namespace gridlens::sim
