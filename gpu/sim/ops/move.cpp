// Moving and converting values and addresses: mov, cvt, cvta and isspacep.
#include <algorithm>
#include <cmath>

#include "gpu/sim/executor.h"
#include "gpu/sim/ops/floats.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/ops/rounding.h"

namespace gridlens::sim {
namespace {

Outputs pack(const Op& op, const Inputs& in) {
    u64 result = 0;
    for (u32 part = 0; part < op.count; ++part)
        result |= extended(op.source_type, in[part]) << (part * op.source_type.bits());
    return {result};
}

void unpack(const Op& op, OpContext& context) {
    for (const u32 lane : EachLane(context.lanes)) {
        const u64 whole = context.get(op.from[0], lane);
        for (u32 part = 0; part < op.count; ++part) {
            context.set(op.to[part], lane, extended(op.source_type, whole >> (part * op.source_type.bits())));
        }
    }
}

// The maths functions of doubles take them apart, and put them together again, with these two.
void pack_words(const Op& op, OpContext& context) {
    const u32 *const low = context.words(op.from[0]), *const high = context.words(op.from[1]);
    Row<u64> row;
    for (u32 lane = 0; lane < warp_size; ++lane) row[lane] = low[lane] | u64{high[lane]} << 32;
    context.put<u64>(op.to[0], row.data());
}

void unpack_words(const Op& op, OpContext& context) {
    const u32* const words = context.words(op.from[0]);
    Row<u32> low, high;
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
        low[lane] = words[2 * lane];
        high[lane] = words[2 * lane + 1];
    }
    context.put<u32>(op.to[0], low.data());
    context.put<u32>(op.to[1], high.data());
}

void decode_mov(Decoder& decoder) {
    Op op = {.run = run_copy, .type = decoder.take_type()};
    const ptx::Operand& to = decoder.operand(0);
    const ptx::Operand& from = decoder.operand(1);
    const std::size_t parts = to.items.size() + from.items.size();
    if (parts == 0) return emit_with_operands(decoder, op, "t");
    require((to.items.empty() || from.items.empty()) && parts <= std::min<std::size_t>(4, op.type.bytes));
    op.count = static_cast<u8>(parts);
    op.source_type = {.bytes = static_cast<u8>(op.type.bytes / parts)};
    if (to.items.empty()) {
        op.run = nullptr;
        op.formula = pack;
        for (u32 part = 0; part < parts; ++part) op.from[part] = decoder.source(from.items[part], op.source_type);
        op.to[0] = decoder.destination(to);
    } else {
        op.run = unpack;
        op.from[0] = decoder.source(from, op.type);
        for (u32 part = 0; part < parts; ++part) op.to[part] = decoder.destination(to.items[part]);
    }
    const std::array<Ref, 4>&whole = to.items.empty() ? op.to : op.from, &words = to.items.empty() ? op.from : op.to;
    if (op.source_type.bytes == 4 && whole[0].width == Width::Wide && words[0].width == Width::Narrow &&
        words[1].width == Width::Narrow)
        op.run = to.items.empty() ? pack_words : unpack_words;
    decoder.emit(op);
}

/// This type holds every signed and every unsigned 64-bit integer.
using AnyInteger = __int128;

AnyInteger integer_value(Type type, u64 bits) {
    const u64 wide = extended(type, bits);
    return type.is_signed() ? AnyInteger{static_cast<i64>(wide)} : AnyInteger{wide};
}

/// `whole` is a whole number or infinite. Past 64 bits, the result is only some integer past 64 bits.
AnyInteger integer_value(double whole) {
    if (std::fabs(whole) < 0x1p63) return static_cast<i64>(whole);
    return static_cast<AnyInteger>(std::clamp(whole, -0x1p65, 0x1p65));
}

u64 clamped(Type type, AnyInteger value) {
    const AnyInteger span = AnyInteger{1} << (type.bits() - (type.is_signed() ? 1 : 0));
    return static_cast<u64>(std::clamp(value, type.is_signed() ? -span : 0, span - 1));
}

constexpr u8 to_whole_number = 1;

/// A double's NaN keeps its sign and the top of its fraction, and becomes quiet.
u64 narrowed_nan(Type to, u64 bits) {
    const u64 single = (bits >> 32 & 0x80000000) | 0x7fc00000 | (bits >> 29 & 0x3fffff);
    if (to.bytes == 4) return single;
    return to.kind == Type::Kind::BrainFloat ? single >> 16 : (single >> 16 & 0xfe00) | (single >> 13 & 0x1ff);
}

Outputs convert(const Op& op, const Inputs& in) {
    const Type from = op.source_type, to = op.type;
    if (!from.is_float() && !to.is_float()) {
        return {op.saturate ? clamped(to, integer_value(from, in[0])) : extended(to, extended(from, in[0]))};
    }
    if (!from.is_float()) {
        const AnyInteger value = integer_value(from, in[0]);
        const double near =
            value < 0 ? static_cast<double>(static_cast<i64>(value)) : static_cast<double>(static_cast<u64>(value));
        const auto error = static_cast<double>(static_cast<i64>(value - integer_value(near)));
        return {
            result_bits(op, to.bytes == 8 ? directed_double(near, error, op.rounding) : rounded_to_odd(near, error))};
    }
    // In cvt, .ftz is about f32 alone.
    const auto source = [&](u64 bits) { return float_value(from, bits, op.ftz && from.bytes == 4); };
    const double value = op.variant == to_whole_number ? rounded_to_whole(source(in[0]), op.rounding) : source(in[0]);
    if (!to.is_float()) {
        if (!std::isnan(value)) return {clamped(to, integer_value(value))};
        return {from.bytes == 8 || to.bytes == 8 ? extended(to, u64{1} << (to.bits() - 1)) : 0};
    }
    if (to.pair) return {result_bits(op, value) << 16 | result_bits(op, source(in[1]))};
    if (std::isnan(value) && !op.saturate && from.bytes == 8 && to.bytes != 8) return {narrowed_nan(to, in[0])};
    return {op.ftz && to.bytes != 4 && !op.saturate ? float_bits(to, value, op.rounding) : result_bits(op, value)};
}

/// An f32 or a bf16 is an f32 already, so not even a NaN changes.
Outputs keep_bits(const Op& op, const Inputs& in) { return {in[0] << (32 - op.source_type.bits())}; }

void decode_cvt(Decoder& decoder) {
    Op op = {.formula = convert,
             .type = decoder.take_type(),
             .source_type = decoder.take_type(),
             .ftz = decoder.take("ftz"),
             .saturate = decoder.take("sat"),
             .relu = decoder.take("relu")};
    const u8 mode = decoder.take_one({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"}).value_or(0);
    op.rounding = static_cast<Rounding>(mode % 4);
    op.variant = mode >= 4 ? to_whole_number : 0;
    const auto is_float_of = [](Type type, u8 bytes) {
        return type.kind == Type::Kind::Float && type.bytes == bytes && !type.pair;
    };
    // On the way to f16, a GPU flushes neither the operand nor the result.
    if (is_float_of(op.type, 2)) op.ftz = false;
    if (is_float_of(op.type, 4) && !op.ftz && !op.saturate && op.variant != to_whole_number &&
        (is_float_of(op.source_type, 4) || op.source_type.kind == Type::Kind::BrainFloat)) {
        op.formula = keep_bits;
    }
    emit_with_operands(decoder, op, op.type.pair ? "ss" : "s");
}

template <u64 (*translate)(u64)>
void translate_addresses(const Op& op, OpContext& context) {
    if (op.from[0].width != Width::Wide || op.to[0].width != Width::Wide) {
        for (const u32 lane : EachLane(context.lanes))
            context.set(op.to[0], lane, translate(context.get(op.from[0], lane)));
        return;
    }
    Row<u64> row;
    copy_row<u64>(row.data(), context.words(op.from[0]));
    for (u64& address : row) address = translate(address);
    context.put<u64>(op.to[0], row.data());
}

enum SpaceName : u8 { Global, Constant, Parameter, LocalSpace, Shared };

SpaceName take_space(Decoder& decoder) {
    const u8 space = decoder.require_one({"global", "const", "param", "local", "shared", "shared::cta"});
    return static_cast<SpaceName>(std::min<u8>(space, Shared));
}

void decode_cvta(Decoder& decoder) {
    const bool to_space = decoder.take("to");
    const SpaceName space = take_space(decoder);
    Op op = {.run = run_copy, .type = decoder.take_type()};
    if (space == Shared)
        op.run = to_space ? translate_addresses<generic_to_shared> : translate_addresses<shared_to_generic>;
    if (space == LocalSpace)
        op.run = to_space ? translate_addresses<generic_to_local> : translate_addresses<local_to_generic>;
    emit_with_operands(decoder, op, "t");
}

/// As on a GPU, whatever is in no other space is global.
void test_space(const Op& op, OpContext& context) {
    const Executor& executor = context.executor;
    for (const u32 lane : EachLane(context.lanes)) {
        const u32 array = executor.arrays().array_at(executor.arrays().in_window(context.get(op.from[0], lane)));
        constexpr std::array names = {Global, Shared, LocalSpace, Constant};
        const bool parameter = array == executor.arrays().special(SpecialArray::Parameters);
        const SpaceName space = parameter ? Parameter : names[static_cast<u8>(executor.arrays()[array].space)];
        context.set(op.to[0], lane, space == op.variant ? 1 : 0);
    }
}

void decode_isspacep(Decoder& decoder) {
    emit_with_operands(decoder, {.run = test_space, .type = b64_type, .variant = take_space(decoder)}, "t");
}

}  // namespace

OpcodeTable move_opcodes() {
    return {{"mov", decode_mov}, {"cvt", decode_cvt}, {"cvta", decode_cvta}, {"isspacep", decode_isspacep}};
}

}  // namespace gridlens::sim
