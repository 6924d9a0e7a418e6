// Integer arithmetic, logic and bit operations.
#include <algorithm>
#include <map>

#include "gpu/sim/opcodes.h"

namespace gridlens::sim {
namespace {

using Big = __int128;
using BigBits = unsigned __int128;

Big number(Type type, u64 bits) {
    const u64 wide = extended(type, bits);
    return type.is_signed() ? Big{static_cast<i64>(wide)} : Big{wide};
}

u64 bits_of(Type type, u64 bits) { return extended({.bytes = type.bytes}, bits); }
u64 low_bits(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

Outputs fitted(const Op& op, Big value) {
    return {static_cast<u64>(op.saturate ? std::clamp<Big>(value, INT32_MIN, INT32_MAX) : value)};
}

/// The carry comes in as the last input, and goes out as the second output.
Outputs sum(const Op& op, u64 a, u64 b, u64 carry) {
    if (op.saturate) return fitted(op, number(op.type, a) + number(op.type, b));
    const BigBits total = BigBits{bits_of(op.type, a)} + bits_of(op.type, b) + carry;
    return {static_cast<u64>(total), static_cast<u64>(total >> op.type.bits())};
}

Outputs add(const Op& op, const Inputs& in) { return sum(op, in[0], in[1], in[3]); }

Outputs subtract(const Op& op, const Inputs& in) {
    if (op.saturate) return fitted(op, number(op.type, in[0]) - number(op.type, in[1]));
    const Big difference = Big{bits_of(op.type, in[0])} - bits_of(op.type, in[1]) - in[3];
    return {static_cast<u64>(difference), difference < 0};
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

Outputs shift_left(const Op& /*op*/, const Inputs& in) {
    const auto by = static_cast<u32>(in[1]);
    return {by < 64 ? in[0] << by : 0};
}

Outputs shift_right(const Op& op, const Inputs& in) {
    return {static_cast<u64>(number(op.type, in[0]) >> std::min(static_cast<u32>(in[1]), 64U))};
}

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
    const Big value = number(op.type, in[0]);
    const auto length = static_cast<u64>(std::bit_width(static_cast<u64>(value < 0 ? ~value : value)));
    return {length == 0 ? ~u64{0} : op.variant != 0 ? op.type.bits() - length : length - 1};
}

Outputs reverse(const Op& op, const Inputs& in) {
    u64 result = 0;
    for (u32 bit = 0; bit < op.type.bits(); ++bit) result = result << 1 | (in[0] >> bit & 1);
    return {result};
}

Outputs extract_field(const Op& op, const Inputs& in) {
    const u64 start = std::min<u64>(in[1] & 0xff, 64), length = in[2] & 0xff;
    const u64 field = static_cast<u64>(number(op.type, in[0]) >> start) & low_bits(length);
    const bool negative = op.type.is_signed() && length != 0 && (field >> (std::min<u64>(length, 64) - 1)) != 0;
    return {negative ? field | ~low_bits(length) : field};
}

Outputs insert_field(const Op& /*op*/, const Inputs& in) {
    const u64 start = in[2] & 0xff;
    if (start >= 64) return {in[1]};
    const u64 mask = low_bits(in[3] & 0xff) << start;
    return {(in[1] & ~mask) | (in[0] << start & mask)};
}

Outputs bit_mask(const Op& op, const Inputs& in) {
    const auto limited = [&op](u64 n) -> u64 { return op.variant != 0 ? std::min(static_cast<u32>(n), 32U) : n % 32; };
    return {low_bits(limited(in[1])) << limited(in[0])};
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

Outputs permute(const Op& /*op*/, const Inputs& in) {
    const u64 both = in[1] << 32 | static_cast<u32>(in[0]);
    u64 result = 0;
    for (u32 byte = 0; byte < 4; ++byte) {
        const u64 selector = in[2] >> (4 * byte);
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

Outputs dot_bytes(const Op& op, const Inputs& in) {
    u64 total = in[2];
    for (u32 shift = 0; shift < 32; shift += 8) {
        total += extended({op.type.kind, 1}, in[0] >> shift) * extended({op.source_type.kind, 1}, in[1] >> shift);
    }
    return {total};
}

struct IntegerOperation {
    Formula formula;
    std::string_view sources;
};

const std::map<std::string_view, IntegerOperation>& table() {
    static const std::map<std::string_view, IntegerOperation> entries = {
        {"add", {add, "tt"}},
        {"addc", {add, "tt"}},
        {"sub", {subtract, "tt"}},
        {"subc", {subtract, "tt"}},
        {"mul", {multiply_add, "tt"}},
        {"mad", {multiply_add, "ttt"}},
        {"madc", {multiply_add, "ttt"}},
        {"mul24", {multiply_add_24, "tt"}},
        {"mad24", {multiply_add_24, "ttt"}},
        {"div", {divide, "tt"}},
        {"rem", {remainder, "tt"}},
        {"abs", {absolute, "t"}},
        {"min", {least, "tt"}},
        {"max", {most, "tt"}},
        {"sad", {add_distance, "ttt"}},
        {"neg", {[](const Op&, const Inputs& in) { return Outputs{0 - in[0]}; }, "t"}},
        {"not", {[](const Op&, const Inputs& in) { return Outputs{~in[0]}; }, "t"}},
        {"cnot", {[](const Op& op, const Inputs& in) { return Outputs{bits_of(op.type, in[0]) == 0}; }, "t"}},
        {"and", {[](const Op&, const Inputs& in) { return Outputs{in[0] & in[1]}; }, "tt"}},
        {"or", {[](const Op&, const Inputs& in) { return Outputs{in[0] | in[1]}; }, "tt"}},
        {"xor", {[](const Op&, const Inputs& in) { return Outputs{in[0] ^ in[1]}; }, "tt"}},
        {"shl", {shift_left, "tu"}},
        {"shr", {shift_right, "tu"}},
        {"shf", {funnel_shift, "ttu"}},
        {"popc", {count_ones, "t"}},
        {"clz", {count_zeros, "t"}},
        {"bfind", {find_top_bit, "t"}},
        {"brev", {reverse, "t"}},
        {"bfe", {extract_field, "tuu"}},
        {"bfi", {insert_field, "ttuu"}},
        {"bmsk", {bit_mask, "uu"}},
        {"fns", {find_nth_set, "uuu"}},
        {"prmt", {permute, "ttt"}},
        {"lop3", {look_up, "tttu"}},
        {"dp4a", {dot_bytes, "ttt"}},
    };
    return entries;
}

}  // namespace

bool decode_integer(Decoder& decoder) {
    const std::string& opcode = decoder.instruction().opcode;
    const auto found = table().find(opcode);
    if (found == table().end()) return false;
    auto [formula, sources] = found->second;
    Op op = {.formula = formula, .type = decoder.take_type(), .saturate = decoder.take("sat")};
    require(!op.type.is_float());
    if (formula == multiply_add || formula == multiply_add_24) {
        const auto half = decoder.take_one({"lo", "hi", "wide"});
        require(half.has_value());
        op.variant = *half;
        if (opcode == "mad" && op.variant == Whole) sources = "ttw";
    } else if (opcode == "shf") {
        op.variant = static_cast<u8>((decoder.take_one({"l", "r"}) == 1 ? Right : 0) |
                                     (decoder.take_one({"wrap", "clamp"}) == 1 ? Clamp : 0));
    } else if (opcode == "bmsk") {
        op.variant = decoder.take_one({"wrap", "clamp"}).value_or(0);
    } else if (opcode == "bfind") {
        op.variant = decoder.take("shiftamt") ? 1 : 0;
    } else if (opcode == "dp4a") {
        op.source_type = decoder.take_type();
    }
    if (decoder.take("cc")) op.to[1] = decoder.carry_flag();
    if (opcode == "addc" || opcode == "subc" || opcode == "madc") op.from[3] = decoder.carry_flag();
    emit_formula(decoder, op, sources);
    return true;
}

}  // namespace gridlens::sim
