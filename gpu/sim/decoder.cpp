#include "gpu/sim/decoder.h"

#include <algorithm>

#include "gpu/sim/addresses.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

Width register_width(const ptx::Variable& variable) {
    const auto type = type_named(variable.type);
    return type && variable.vector == 1 ? width_of(*type) : Width::None;
}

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
    for (Entry* entry : written_) {
        if (entry->written_in != 1) entry->written_in = basic_block_;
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

void Decoder::ignore(std::initializer_list<std::string_view> modifiers) {
    for (const std::string_view modifier : modifiers) take(modifier);
}

Type Decoder::take_type() {
    for (const std::string_view modifier : modifiers_) {
        if (const auto type = type_named(modifier)) {
            take(modifier);
            return *type;
        }
    }
    throw Lacking();
}

Ref Decoder::allocate(Width width) {
    const Ref ref = {routine_.words, Bank::Frame, width};
    // Predicates share a row, to keep the others aligned.
    if (width == Width::Bit && next_predicate_ % narrow_words != 0) return {next_predicate_++, Bank::Frame, width};
    if (width == Width::Bit) next_predicate_ = ref.word + 1;
    routine_.words += width == Width::Wide ? wide_words : narrow_words;
    return ref;
}

Ref Decoder::allocate_cleared(Width width) { return routine_.cleared.emplace_back(allocate(width)); }

Slot Decoder::allocate_slot(u64 bytes) {
    const Slot slot = {routine_.words, std::max(static_cast<u32>(ceil_div(bytes, 8)), 1U)};
    routine_.words += slot.rows * wide_words;
    // A struct may have parts that nothing writes.
    for (u32 row = 0; bytes > 8 && row < slot.rows; ++row) routine_.cleared.push_back(row_of(slot, row));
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
    routine_.ops.push_back(op);
}

void Decoder::emit_branch(const std::string& label, Ref guard) {
    scopes_.back().jumps.emplace_back(label, static_cast<u32>(routine_.ops.size()));
    emit_unguarded({.flow = Flow::Branch, .guard = guard});
    end_basic_block();
}

void Decoder::place_label(const std::string& name, bool is_target) {
    if (!is_target) return;
    scopes_.back().labels[name] = static_cast<u32>(routine_.ops.size());
    end_basic_block();
}

void Decoder::close_scope() {
    const Scope scope = std::move(scopes_.back());
    scopes_.pop_back();
    for (const auto& [label, at] : scope.jumps) {
        Op& op = routine_.ops[at];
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
        const u64 start = ceil_div(routine_.local_bytes, 16) * 16;
        declare(variable.name, {.kind = Stack, .address = start});
        routine_.local_bytes = static_cast<u32>(std::min<u64>(start + variable.bytes(), local_origin));
    }
}

Decoder::Entry* Decoder::find_entry(const std::string& name) {
    const std::string family = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
        if (const auto found = scope->symbols.find(name); found != scope->symbols.end()) return &found->second;
        const auto found = scope->families.find(family);
        if (found == scope->families.end() || family == name || register_width(*found->second) == Width::None) continue;
        if (std::strtoull(name.c_str() + family.size(), nullptr, 10) >= found->second->registers) continue;
        return &(scope->symbols[name] = {{.ref = allocate(register_width(*found->second))}});
    }
    return nullptr;
}

const Symbol* Decoder::find(const std::string& name) {
    const Entry* entry = find_entry(name);
    return entry == nullptr ? nullptr : &entry->symbol;
}

}  // namespace gridlens::sim
