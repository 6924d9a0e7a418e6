#include "gpu/sim/ops/opcodes.h"

#include <algorithm>

#include "gpu/sim/grid_barrier.h"
#include "gpu/sim/warp.h"

namespace gridlens::sim {
namespace {

/// Zeros for an operand that the op lacks.
void widen_row(const OpContext& context, Ref ref, Row<u64>& row) {
    const u32* const words = context.words(ref);
    if (ref.width == Width::Wide) {
        copy_row<u64>(row.data(), words);
    } else if (ref.width == Width::Narrow) {
        for (u32 lane = 0; lane < warp_size; ++lane) row[lane] = words[lane];
    } else {
        const u64 bits = ref ? context.predicate(ref) : 0;
        for (u32 lane = 0; lane < warp_size; ++lane) row[lane] = (bits & lane_bits[lane]) != 0 ? 1 : 0;
    }
}

void put_row(OpContext& context, Ref ref, const Row<u64>& row) {
    if (ref.width == Width::Wide) {
        context.put<u64>(ref, row.data());
    } else if (ref.width == Width::Narrow) {
        Row<u32> narrow;
        for (u32 lane = 0; lane < warp_size; ++lane) narrow[lane] = static_cast<u32>(row[lane]);
        context.put<u32>(ref, narrow.data());
    } else if (ref.width == Width::Bit) {
        u32 bits = 0;
        for (u32 lane = 0; lane < warp_size; ++lane) bits |= lane_bits[lane] & -static_cast<u32>(row[lane] & 1);
        context.set_predicate(ref, bits);
    }
}

const OpcodeTable& opcodes_for(bool has_float_type) {
    const auto with_others = [](OpcodeTable table) {
        for (const auto family : {move_opcodes, compare_opcodes, integer_opcodes, bit_opcodes, memory_opcodes,
                                  collective_opcodes, flow_opcodes})
            table.merge(family());
        return table;
    };
    static const OpcodeTable for_floats = with_others(float_opcodes()), for_others = with_others({});
    return has_float_type ? for_floats : for_others;
}

}  // namespace

void decode_opcode(Decoder& decoder) {
    if (decode_grid_sync(decoder)) return;
    const auto is_float = [](const std::string& modifier) { return type_named(modifier).value_or(Type()).is_float(); };
    const OpcodeTable& table = opcodes_for(std::ranges::any_of(decoder.instruction().modifiers, is_float));
    const auto found = table.find(decoder.instruction().opcode);
    require(found != table.end());
    found->second(decoder);
}

std::set<std::string_view> known_opcodes() {
    const auto opcodes = std::views::keys(opcodes_for(true));
    return {opcodes.begin(), opcodes.end()};
}

void set_operands(Decoder& decoder, Op& op, std::string_view sources) {
    require(decoder.instruction().operands.size() == sources.size() + 1);
    const Type doubled = {op.type.kind, static_cast<u8>(2 * op.type.bytes)};
    for (std::size_t at = 0; at < sources.size(); ++at) {
        const char letter = sources[at];
        const Type type = letter == 't'   ? op.type
                          : letter == 's' ? op.source_type
                          : letter == 'w' ? doubled
                          : letter == 'p' ? predicate_type
                                          : b32_type;
        op.from[at] = decoder.source(decoder.operand(at + 1), type);
    }
    const ptx::Operand& result = decoder.operand(0);
    const bool is_pair = result.kind == ptx::Operand::Kind::Pair;
    op.to[0] = decoder.destination(is_pair ? result.items[0] : result);
    if (is_pair) op.to[1] = decoder.destination(result.items[1]);
}

void emit_with_operands(Decoder& decoder, Op op, std::string_view sources) {
    set_operands(decoder, op, sources);
    op.source = &decoder.instruction();
    if (op.formula != nullptr) op.run = fast_handler(decoder.instruction().spelling(), op);
    decoder.emit(op);
}

void run_formula(const Op& op, OpContext& context) {
    std::array<Row<u64>, 4> rows;
    for (std::size_t at = 0; at < rows.size(); ++at) widen_row(context, op.from[at], rows[at]);
    for (const u32 lane : EachLane(context.lanes)) {
        const Outputs outputs = op.formula(op, {rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]});
        rows[0][lane] = outputs.first;
        rows[1][lane] = outputs.second;
    }
    put_row(context, op.to[0], rows[0]);
    put_row(context, op.to[1], rows[1]);
}

void run_copy(const Op& op, OpContext& context) {
    const Ref to = op.to[0], from = op.from[0];
    if (to.width != from.width) {
        Row<u64> row;
        widen_row(context, from, row);
        put_row(context, to, row);
    } else if (to.width == Width::Bit) {
        context.set_predicate(to, context.predicate(from));
    } else if (from.bank == Bank::Frame && from.word == to.word) {
        return;
    } else if (to.width == Width::Narrow) {
        context.put<u32>(to, context.words(from));
    } else {
        context.put<u64>(to, context.words(from));
    }
}

void do_nothing(const Op& /*op*/, OpContext& /*context*/) {}

}  // namespace gridlens::sim
