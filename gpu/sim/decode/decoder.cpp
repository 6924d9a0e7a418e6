#include "gpu/sim/decode/decoder.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/error.h"
#include "gpu/ptx/lines.h"
#include "gpu/sim/addresses.h"
#include "gpu/sim/decode/decode.h"
#include "gpu/sim/ops/floats.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/warp.h"

namespace gridlens::sim {
namespace {

Width register_width(const ptx::Variable& variable) {
    const auto type = type_named(variable.type);
    return type && variable.vector == 1 ? width_of(*type) : Width::None;
}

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

void stack_address(const Op& op, OpContext& context) {
    context.fill(op.to[0], local_origin + context.frame->local_start + op.offset);
}

/// Time is not modelled. Each reading is later than the last, so that a timed wait ends.
void read_clock(const Op& op, OpContext& context) { context.fill(op.to[0], context.warp.clock += 1000); }

}  // namespace

std::optional<Type> type_named(std::string_view name) {
    const auto bytes = static_cast<u8>(ptx::type_bytes(name));
    if (bytes == 0 || bytes > 8) return std::nullopt;
    using enum Type::Kind;
    const char letter = name[0];
    const Type::Kind kind = name.starts_with("bf") ? BrainFloat
                            : letter == 'f'        ? Float
                            : letter == 's'        ? Signed
                            : letter == 'u'        ? Unsigned
                            : letter == 'p'        ? Predicate
                                                   : Bits;
    return Type{kind, bytes, name.ends_with("x2")};
}

const ptx::SourceFunction* Linker::source_of(u32 function) const {
    const auto found = program.debug.functions.find(program.module.functions[function].name);
    return found == program.debug.functions.end() ? nullptr : &found->second;
}

Decoder::Decoder(Linker& shared, u32 number)
    : linker(shared),
      routine(shared.code.routines[number]),
      function(shared.program.module.functions[number]),
      source_function(shared.source_of(number)),
      branch_targets(ptx::branch_targets(function)),
      scopes_(1) {}

void Decoder::begin(const ptx::Instruction& instruction, u32 line) {
    instruction_ = &instruction;
    line_ = line;
    modifiers_.assign(instruction.modifiers.begin(), instruction.modifiers.end());
    written_.clear();
    guard_ = {};
    // Sizes are added to an offset without a check.
    constexpr i64 furthest = i64{1} << 62;
    for (const ptx::Operand& operand : instruction.operands)
        require((operand.name.empty() && operand.kind != ptx::Operand::Kind::Address) ||
                std::clamp(operand.value, -furthest, furthest) == operand.value);
    if (!instruction.guard) return;
    const Ref guard = source(*instruction.guard, predicate_type);
    require(guard.width == Width::Bit);
    guard_ = guard;
}

void Decoder::end() {
    require(modifiers_.empty());
    if (guard_) return;
    for (Symbol* symbol : written_) {
        if (symbol->written_in != 1) symbol->written_in = basic_block_;
    }
}

const ptx::Operand& Decoder::operand(std::size_t number) const {
    require(number < instruction_->operands.size());
    return instruction_->operands[number];
}

bool Decoder::take(std::string_view modifier) {
    const auto found = std::ranges::find(modifiers_, modifier);
    if (found == modifiers_.end()) return false;
    modifiers_.erase(found);
    return true;
}

std::optional<u8> Decoder::take_one(std::initializer_list<std::string_view> choices) {
    u8 position = 0;
    for (const std::string_view choice : choices) {
        if (take(choice)) return position;
        ++position;
    }
    return std::nullopt;
}

Type Decoder::take_type() {
    for (const std::string_view modifier : modifiers_) {
        if (const auto type = type_named(modifier)) {
            take(modifier);
            return *type;
        }
    }
    throw UnsupportedInstruction();
}

Ref Decoder::allocate(Width width) {
    const Ref ref = {routine.words, Bank::Frame, width};
    // Predicates share a row, to keep the others aligned.
    if (width == Width::Bit && next_predicate_ % narrow_words != 0) return {next_predicate_++, Bank::Frame, width};
    if (width == Width::Bit) next_predicate_ = ref.word + 1;
    routine.words += width == Width::Wide ? wide_words : narrow_words;
    return ref;
}

Ref Decoder::allocate_cleared(Width width) { return routine.cleared.emplace_back(allocate(width)); }

ParameterSlot Decoder::allocate_slot(u64 bytes) {
    const ParameterSlot slot = {routine.words, std::max(static_cast<u32>(ceil_div(bytes, 8)), 1U)};
    routine.words += slot.rows * wide_words;
    // A struct may have parts that nothing writes.
    for (u32 row = 0; bytes > 8 && row < slot.rows; ++row) routine.cleared.push_back(row_of(slot, row));
    return slot;
}

Ref Decoder::carry_flag() {
    if (!carry_) carry_ = allocate_cleared(Width::Bit);
    return carry_;
}

void Decoder::emit(Op op) {
    op.guard = guard_;
    emit_unguarded(op);
}

void Decoder::emit_unguarded(Op op) {
    op.line = line_;
    op.source = instruction_;
    if (op.formula != nullptr && op.run == nullptr) op.run = run_formula;
    routine.ops.push_back(op);
}

void Decoder::emit_branch(const std::string& label, Ref guard) {
    scopes_.back().jumps.emplace_back(label, static_cast<u32>(routine.ops.size()));
    emit_unguarded({.flow = Flow::Branch, .guard = guard});
    ++basic_block_;
}

void Decoder::place_label(const std::string& name) {
    if (!branch_targets.contains(name)) return;
    scopes_.back().labels[name] = static_cast<u32>(routine.ops.size());
    ++basic_block_;
}

void Decoder::close_scope() {
    const Scope scope = std::move(scopes_.back());
    scopes_.pop_back();
    for (const auto& [label, at] : scope.jumps) {
        Op& op = routine.ops[at];
        if (const auto found = scope.labels.find(label); found != scope.labels.end()) {
            op.target = found->second;
            op.backward = op.target <= at;
        } else if (!scopes_.empty()) {
            scopes_.back().jumps.emplace_back(label, at);
        } else {
            op.flow = Flow::Next;
            op.run = run_refusal;
        }
    }
}

void Decoder::declare(const ptx::Variable& variable) {
    using enum Symbol::Kind;
    if (variable.space == ptx::Space::Register && variable.registers != 0) {
        scopes_.back().families[variable.name] = &variable;
    } else if (variable.space == ptx::Space::Register && register_width(variable) != Width::None) {
        declare(variable.name, {.ref = allocate(register_width(variable))});
    } else if (variable.space == ptx::Space::Param) {
        declare(variable.name, {.kind = Slot, .slot = allocate_slot(variable.bytes())});
    } else if (variable.space == ptx::Space::Shared) {
        declare(variable.name, {.kind = Shared, .address = shared_variable(variable)});
    } else if (variable.space == ptx::Space::Local) {
        const u64 start = ceil_div(routine.local_bytes, 16) * 16;
        declare(variable.name, {.kind = Stack, .address = start});
        routine.local_bytes = static_cast<u32>(std::min<u64>(start + variable.bytes(), local_origin));
    }
}

Symbol* Decoder::find(const std::string& name) {
    const std::string family = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
        if (const auto found = scope->symbols.find(name); found != scope->symbols.end()) return &found->second;
        const auto found = scope->families.find(family);
        if (found == scope->families.end() || family == name || register_width(*found->second) == Width::None) continue;
        if (std::strtoull(name.c_str() + family.size(), nullptr, 10) >= found->second->registers) continue;
        return &(scope->symbols[name] = {.ref = allocate(register_width(*found->second))});
    }
    return nullptr;
}

Ref Decoder::constant(u64 bits, Width width) {
    const auto [entry, fresh] = linker.constants.try_emplace({bits, width});
    if (!fresh) return entry->second;
    Words& words = linker.code.constants;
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
    // These two registers hold the address of the grid's barrier, which only a cooperative launch has. Nothing
    // is stored there: see grid_barrier.h.
    if (name == "%envreg1" || name == "%envreg2") return row(Bank::Block, CooperativeRow);
    if (name == "%nsmid") return constant(modelled_sms, Width::Narrow);
    if (name == "%nwarpid") return constant(warp_size, Width::Narrow);
    if (name == "%clock" || name == "%clock64" || name == "%globaltimer") {
        const Ref reading = allocate(Width::Wide);
        emit_unguarded({.run = read_clock, .to = {reading}});
        return reading;
    }
    require(lane_constant(name, 0).has_value());
    Words& words = linker.code.constants;
    const Ref ref = {static_cast<u32>(words.size()), Bank::Constants, Width::Narrow};
    for (u32 lane = 0; lane < warp_size; ++lane) words.push_back(*lane_constant(name, lane));
    return ref;
}

u64 Decoder::shared_variable(const ptx::Variable& variable) {
    DecodedKernel& code = linker.code;
    // Every extern __shared__ array starts at the same place.
    const bool dynamic = variable.count == 0;
    if (dynamic && code.dynamic_shared) return shared_address(*code.dynamic_shared);
    const auto [entry, fresh] = linker.shared.try_emplace(&variable, static_cast<u32>(code.shared.size()));
    if (fresh) code.shared.push_back(array_of(linker.program, variable));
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
    const ptx::Module& module = linker.program.module;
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
    const u64 start = ceil_div(routine.local_bytes, 16) * 16;
    routine.local_bytes = static_cast<u32>(start + u64{8} * symbol->slot.rows);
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
    Symbol* symbol = find(operand.name);
    if (symbol == nullptr && operand.name.starts_with('%')) return special_register(operand.name);
    if (symbol == nullptr || symbol->kind != Symbol::Kind::Register) {
        return address_of(operand.name, operand.value, width_of(type));
    }
    require(operand.value == 0);
    // Frames are reused, and what an earlier warp left in one must never show.
    if (symbol->written_in != 1 && symbol->written_in != basic_block_ && !symbol->cleared) {
        routine.cleared.push_back(symbol->ref);
        symbol->cleared = true;
    }
    Ref ref = symbol->ref;
    ref.negated = operand.negated;
    return ref;
}

Ref Decoder::destination(const ptx::Operand& operand) {
    require(operand.kind == Kind::Name);
    if (operand.name == "_") return {};
    Symbol* symbol = find(operand.name);
    require(symbol != nullptr && symbol->kind == Symbol::Kind::Register);
    written_.push_back(symbol);
    return symbol->ref;
}

void Decoder::set_address(Op& op, const ptx::Operand& operand) {
    require(operand.kind == Kind::Address);
    op.offset = operand.value;
    op.address = operand.name.empty() ? constant(0, Width::Wide) : source({.name = operand.name}, b64_type);
    require(op.address.width != Width::Bit);
    if (op.space != ptx::Space::Global || op.address.bank != Bank::Constants || operand.name.empty()) return;
    // A generic access may name a shared variable.
    if (linker.code.constants[op.address.word + 1] == 0) op.space = ptx::Space::Shared;
}

}  // namespace gridlens::sim
