// The part of the Decoder that resolves operands.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpu/base/error.h"
#include "gpu/sim/addresses.h"
#include "gpu/sim/ops/floats.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/warp.h"

namespace gridlens::sim {
namespace {

using Kind = ptx::Operand::Kind;

u64 immediate_bits(const ptx::Operand& operand, Type type) {
    const auto bits = static_cast<u64>(operand.value);
    if (type.kind == Type::Kind::Predicate) return bits != 0 ? 1 : 0;
    if (operand.kind == Kind::Integer || !type.is_float()) return bits;
    // A GPU takes a 0f constant as its bits, even in an f64 instruction.
    return operand.kind == Kind::Float32 ? bits : float_bits(type, std::bit_cast<double>(bits));
}

std::optional<u32> lane_constant(std::string_view name, u32 lane) {
    const u32 own = 1U << lane;
    if (name == "%laneid") return lane;
    if (name == "%lanemask_eq") return own;
    if (name == "%lanemask_lt") return own - 1;
    if (name == "%lanemask_le") return own | (own - 1);
    if (name == "%lanemask_gt") return ~(own | (own - 1));
    if (name == "%lanemask_ge") return ~(own - 1);
    return std::nullopt;
}

/// On compute capability 8.0 and later, tiles of more than a warp keep their barriers and partial results here.
const ptx::Variable reserved_shared = {
    .space = ptx::Space::Shared, .type = "b8", .name = "cooperative_groups", .align = 8, .count = 288};

void stack_address(const Op& op, Context& context) {
    context.fill(op.to[0], local_origin + context.frame->local_start + op.offset);
}

/// Time is not modelled. Each reading is later than the last, so that a timed wait ends.
void read_clock(const Op& op, Context& context) { context.fill(op.to[0], context.warp.clock += 1000); }

}  // namespace

Ref Decoder::constant(u64 bits, Width width) {
    const auto [entry, fresh] = linker_.constants.try_emplace({bits, width});
    if (!fresh) return entry->second;
    Words& words = linker_.code.constants;
    entry->second = {static_cast<u32>(words.size()), Bank::Constants, width};
    if (width == Width::Bit) words.insert(words.end(), narrow_words, bits != 0 ? ~0U : 0);
    for (u32 lane = 0; width != Width::Bit && lane < warp_size; ++lane) {
        words.push_back(static_cast<u32>(bits));
        if (width == Width::Wide) words.push_back(static_cast<u32>(bits >> 32));
    }
    return entry->second;
}

Ref Decoder::special_register(const std::string& name) {
    const auto row = [](Bank bank, u32 number) { return Ref{number * narrow_words, bank, Width::Narrow}; };
    if (const std::size_t dot = name.find('.'); dot != std::string::npos) {
        const std::string vector = name.substr(0, dot);
        const auto axis = static_cast<u32>(name.back() - 'x');
        require(axis < 3);
        if (vector == "%tid") return row(Bank::Warp, ThreadIndexRow + axis);
        if (vector == "%ctaid") return row(Bank::Block, BlockIndexRow + axis);
        if (vector == "%ntid") return row(Bank::Block, BlockSizeRow + axis);
        if (vector == "%nctaid") return row(Bank::Block, GridSizeRow + axis);
    }
    if (name == "%warpid") return row(Bank::Warp, WarpIdRow);
    if (name == "%smid") return row(Bank::Block, SmRow);
    if (name == "%dynamic_smem_size") return row(Bank::Block, DynamicSharedRow);
    if (name == "%reserved_smem_offset_1") return constant(shared_variable(reserved_shared), Width::Narrow);
    // These hold the address of the grid's barrier, which only a cooperative launch has.
    if (name == "%envreg1" || name == "%envreg2") return constant(0, Width::Narrow);
    if (name == "%nsmid") return constant(modelled_sms, Width::Narrow);
    if (name == "%nwarpid") return constant(warp_size, Width::Narrow);
    if (name == "%clock" || name == "%clock64" || name == "%globaltimer") {
        const Ref reading = allocate(Width::Wide);
        emit_unguarded({.run = read_clock, .to = {reading}});
        return reading;
    }
    require(lane_constant(name, 0).has_value());
    Words& words = linker_.code.constants;
    const Ref ref = {static_cast<u32>(words.size()), Bank::Constants, Width::Narrow};
    for (u32 lane = 0; lane < warp_size; ++lane) words.push_back(*lane_constant(name, lane));
    return ref;
}

u64 Decoder::shared_variable(const ptx::Variable& variable) {
    Code& code = linker_.code;
    // Every extern __shared__ array starts at the same place.
    const bool dynamic = variable.count == 0;
    if (dynamic && code.dynamic_shared) return shared_address(*code.dynamic_shared);
    const auto [entry, fresh] = linker_.shared.try_emplace(&variable, static_cast<u32>(code.shared.size()));
    if (fresh) code.shared.push_back(array_of(linker_.program, variable));
    if (dynamic) code.dynamic_shared = entry->second;
    if (code.shared.size() > most_shared_arrays) {
        throw Unsupported(fmt::format(
            "The kernel has more than {} __shared__ variables, which is the simulator's limit.", most_shared_arrays));
    }
    code.tile_memory[entry->second] =
        &variable == &reserved_shared || code.shared[entry->second].type.name.starts_with("block_tile_memory");
    return shared_address(entry->second);
}

Ref Decoder::address_of(const std::string& name, i64 offset, Width width) {
    const ptx::Module& module = linker_.program.module;
    const Symbol* symbol = find(name);
    if (symbol == nullptr) {
        const auto variable = std::ranges::find(module.variables, name, &ptx::Variable::name);
        if (variable != module.variables.end() && variable->space == ptx::Space::Shared) {
            return constant(shared_variable(*variable) + offset, width);
        }
        const auto address = symbol_address(module, name);
        require(address.has_value());
        return constant(*address + offset, width);
    }
    if (symbol->kind == Symbol::Kind::Shared || symbol->kind == Symbol::Kind::KernelParameter) {
        return constant(symbol->address + offset, width);
    }
    const Ref address = allocate(Width::Wide);
    if (symbol->kind == Symbol::Kind::Stack) {
        emit_unguarded({.run = stack_address, .to = {address}, .offset = static_cast<i64>(symbol->address) + offset});
        return address;
    }
    // Taking the address of a device function's parameter copies it to the stack.
    require(symbol->kind == Symbol::Kind::Slot && offset == 0);
    const u64 start = ceil_div(routine_.local_bytes, 16) * 16;
    routine_.local_bytes = static_cast<u32>(start + u64{8} * symbol->slot.rows);
    emit_unguarded({.run = stack_address, .to = {address}, .offset = static_cast<i64>(start)});
    for (u32 row = 0; row < symbol->slot.rows; ++row) {
        emit({.run = run_store,
              .from = {row_of(symbol->slot, row)},
              .type = b64_type,
              .address = address,
              .space = ptx::Space::Local,
              .offset = i64{8} * row});
    }
    return address;
}

Ref Decoder::source(const ptx::Operand& operand, Type type) {
    if (operand.kind == Kind::Integer || operand.kind == Kind::Float32 || operand.kind == Kind::Float64) {
        return constant(immediate_bits(operand, type), width_of(type));
    }
    require(operand.kind == Kind::Name);
    if (operand.name == "WARP_SZ") return constant(warp_size, width_of(type));
    Entry* entry = find_entry(operand.name);
    if (entry == nullptr && operand.name.starts_with('%')) return special_register(operand.name);
    if (entry == nullptr || entry->symbol.kind != Symbol::Kind::Register) {
        return address_of(operand.name, operand.value, width_of(type));
    }
    require(operand.value == 0);
    // Frames are reused, and what an earlier warp left in one must never show.
    if (entry->written_in != 1 && entry->written_in != basic_block_ && !entry->cleared) {
        routine_.cleared.push_back(entry->symbol.ref);
        entry->cleared = true;
    }
    Ref ref = entry->symbol.ref;
    ref.negated = operand.negated;
    return ref;
}

Ref Decoder::destination(const ptx::Operand& operand) {
    require(operand.kind == Kind::Name);
    if (operand.name == "_") return {};
    Entry* entry = find_entry(operand.name);
    require(entry != nullptr && entry->symbol.kind == Symbol::Kind::Register);
    written_.push_back(entry);
    return entry->symbol.ref;
}

void Decoder::set_destinations(Op& op) {
    const ptx::Operand& first = operand(0);
    op.to[0] = destination(first.kind == Kind::Pair ? first.items[0] : first);
    if (first.kind == Kind::Pair) op.to[1] = destination(first.items[1]);
}

void Decoder::set_address(Op& op, const ptx::Operand& operand) {
    require(operand.kind == Kind::Address);
    op.offset = operand.value;
    op.address = operand.name.empty() ? constant(0, Width::Wide) : source({.name = operand.name}, b64_type);
    require(op.address.width != Width::Bit);
    if (op.space != ptx::Space::Global || op.address.bank != Bank::Constants || operand.name.empty()) return;
    // A generic access may name a shared variable.
    if (linker_.code.constants[op.address.word + 1] == 0) op.space = ptx::Space::Shared;
}

}  // namespace gridlens::sim
