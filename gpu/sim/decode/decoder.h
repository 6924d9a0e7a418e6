// What the opcode families use to turn one instruction into ops: its modifiers, its operands and its function's names.
#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <string_view>

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// Thrown for an instruction, or a form of one, that the simulator lacks.
struct UnsupportedInstruction : std::exception {};

inline void require(bool holds) {
    if (!holds) throw UnsupportedInstruction();
}

/// A name that a function declares.
struct Symbol {
    enum class Kind : u8 { Register, Slot, Stack, Shared, KernelParameter };
    Kind kind = Kind::Register;
    Ref ref;
    ParameterSlot slot;
    u64 address = 0;     ///< in its own space; for Stack, from the frame's start
    u32 written_in = 0;  ///< the latest basic block that is sure to write the register
    bool cleared = false;
};

/// What the functions of one kernel share while they are decoded.
struct Linker {
    const ptx::Program& program;
    DecodedKernel& code;
    std::map<std::pair<u64, Width>, Ref> constants;
    std::map<const ptx::Variable*, u32> shared;
    std::vector<u32> wanted;  ///< functions that something calls

    /// What the DWARF says of one of the module's functions; null if it says nothing.
    const ptx::SourceFunction* source_of(u32 function) const;
};

class Decoder {
public:
    /// Decodes the module's function of this number.
    Decoder(Linker& shared, u32 number);

    Linker& linker;
    Routine& routine;
    const ptx::Function& function;
    const ptx::SourceFunction* const source_function;  ///< null if the DWARF leaves the function out
    const std::set<std::string> branch_targets;
    std::map<std::string, std::vector<std::string>> branch_lists;

    // The instruction in hand. Every modifier must be taken, so that none is silently ignored.
    void begin(const ptx::Instruction& instruction, u32 line);
    void end();
    const ptx::Instruction& instruction() const { return *instruction_; }
    const ptx::Operand& operand(std::size_t number) const;
    bool take(std::string_view modifier);
    /// Takes the first of `choices` that the instruction has, and returns its position.
    std::optional<u8> take_one(std::initializer_list<std::string_view> choices);
    /// Like take_one(), for a modifier that the instruction must have.
    u8 require_one(std::initializer_list<std::string_view> choices) {
        if (const auto position = take_one(choices)) return *position;
        throw UnsupportedInstruction();
    }
    void ignore(std::initializer_list<std::string_view> modifiers) {
        for (const std::string_view modifier : modifiers) take(modifier);
    }
    /// Takes the first modifier that names a type.
    Type take_type();

    Ref source(const ptx::Operand& operand, Type type);
    /// The register that the instruction writes; none for "_".
    Ref destination(const ptx::Operand& operand);
    /// Sets `address` and `offset` from `[name+offset]`.
    void set_address(Op& op, const ptx::Operand& operand);
    Ref constant(u64 bits, Width width);
    Ref allocate(Width width);
    /// A register that starts as zero.
    Ref allocate_cleared(Width width);
    ParameterSlot allocate_slot(u64 bytes);
    Ref carry_flag();

    /// Adds an op under the instruction's guard, or without it.
    void emit(Op op);
    void emit_unguarded(Op op);
    /// Adds a Branch, whose target is filled in once every label is known.
    void emit_branch(const std::string& label, Ref guard);
    Ref guard() const { return guard_; }

    // The function's names.
    void open_scope() { scopes_.emplace_back(); }
    void close_scope();
    void declare(const ptx::Variable& variable);
    void declare(const std::string& name, const Symbol& symbol) { scopes_.back().symbols[name] = symbol; }
    Symbol* find(const std::string& name);
    void place_label(const std::string& name);

private:
    struct Scope {
        std::map<std::string, Symbol> symbols;
        std::map<std::string, const ptx::Variable*> families;  ///< "%r" for `%r<5>`
        std::map<std::string, u32> labels;
        std::vector<std::pair<std::string, u32>> jumps;  ///< labels that ops wait for
    };

    Ref special_register(const std::string& name);
    Ref address_of(const std::string& name, i64 offset, Width width);
    u64 shared_variable(const ptx::Variable& variable);

    std::vector<Scope> scopes_;
    const ptx::Instruction* instruction_ = nullptr;
    std::vector<std::string_view> modifiers_;
    std::vector<Symbol*> written_;
    Ref guard_, carry_;
    u32 line_ = 0, basic_block_ = 1, next_predicate_ = 0;
};

std::optional<Type> type_named(std::string_view name);

constexpr Width width_of(Type type) {
    return type.kind == Type::Kind::Predicate ? Width::Bit : type.bytes == 8 ? Width::Wide : Width::Narrow;
}

constexpr Ref row_of(ParameterSlot slot, u64 row) {
    return {slot.word + static_cast<u32>(row) * wide_words, Bank::Frame, Width::Wide};
}

}  // namespace gridlens::sim
