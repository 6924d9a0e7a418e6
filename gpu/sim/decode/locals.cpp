#include "gpu/sim/decode/locals.h"

#include <algorithm>

#include "gpu/sim/executor.h"

namespace gridlens::sim {
namespace {

bool is_toolkit_code(const Linker& linker, const ptx::SourceFunction& source) {
    const ptx::Module& module = linker.program.module;
    const ptx::SourceFunction* const kernel = linker.source_of(linker.code.kernel);
    if (source.file == module.user_file || (kernel != nullptr && kernel->file == source.file)) return false;
    const auto file = module.files.find(source.file);
    return file == module.files.end() || file->second.find("/include/") != std::string::npos;
}

void tag_local_arrays(Decoder& decoder) {
    Routine& routine = decoder.routine;
    std::vector<LocalArray>& arrays = decoder.linker.code.local_arrays;
    for (const StackVariable& variable : routine.stack_variables) {
        const ptx::SourceVariable& source = *variable.source;
        const auto shares_place = [&variable](const StackVariable& other) {
            return other.offset == variable.offset && other.bytes != variable.bytes;
        };
        if (source.extents.empty() || arrays.size() == most_local_arrays ||
            std::ranges::any_of(routine.stack_variables, shares_place))
            continue;
        const Array array = {source.name, MemorySpace::Local, {}, source.type, variable.bytes, source.extents};
        arrays.push_back({&routine, variable.offset, array});
        const Ref tagged = decoder.constant(tag_bits(arrays.size()) + variable.offset, Width::Wide);
        for (Op& op : routine.ops) {
            if (frame_offset_taken(op) == variable.offset) op.from[1] = tagged;
        }
    }
}

void add_loads_of(const std::string& parameter, const ptx::SourceVariable& variable, const Routine& routine,
                  RegisterVariables& registers) {
    for (const Op& op : routine.ops) {
        if (op.to[0] && op.source != nullptr && op.source->opcode == "ld" && op.source->operands[1].name == parameter)
            registers.emplace(op.to[0].word, &variable);
    }
}

void mark_unset_numbers(Routine& routine) {
    for (const StackVariable& variable : routine.stack_variables) {
        const ValueType& type = variable.source->type;
        for (u32 element = variable.offset; element < variable.offset + variable.bytes; element += type.bytes) {
            for (const Scalar& scalar : type.scalars)
                std::fill_n(&routine.first_stack_set[element + scalar.offset], scalar.bytes, std::byte{});
        }
    }
}

}  // namespace

RegisterVariables describe_locals(Decoder& decoder) {
    Routine& routine = decoder.routine;
    const ptx::SourceFunction* const source = decoder.source_function;
    routine.is_library = !decoder.function.is_kernel && (source == nullptr || is_toolkit_code(decoder.linker, *source));
    RegisterVariables registers;
    // A routine with a larger frame never runs.
    if (routine.local_bytes > most_stack_bytes) return registers;
    routine.first_stack_set.assign(routine.local_bytes, std::byte{1});
    if (source == nullptr) return registers;
    routine.in_user_file = source->file == decoder.linker.program.module.user_file;
    for (const ptx::SourceVariable& variable : source->variables) {
        const u64 bytes = saturating_mul(variable.type.bytes, saturating_product(variable.extents));
        for (const ptx::Home& home : variable.homes) {
            const Symbol* const symbol = home.name.empty() ? nullptr : decoder.find(home.name);
            if (symbol == nullptr) continue;
            if (symbol->kind == Symbol::Kind::Register) registers.emplace(symbol->ref.word, &variable);
            const bool is_parameter =
                symbol->kind == Symbol::Kind::Slot || symbol->kind == Symbol::Kind::KernelParameter;
            if (is_parameter && variable.type.is_scalar()) add_loads_of(home.name, variable, routine, registers);
            const auto offset = static_cast<u64>(home.offset);
            // nvcc puts all of a function's variables in one depot, at the frame's start.
            if (symbol->kind == Symbol::Kind::Stack && symbol->address == 0 && bytes != 0 &&
                offset < routine.local_bytes && bytes <= routine.local_bytes - offset)
                routine.stack_variables.push_back({&variable, static_cast<u32>(offset), static_cast<u32>(bytes)});
        }
    }
    if (routine.is_library) return registers;
    mark_unset_numbers(routine);
    tag_local_arrays(decoder);
    return registers;
}

std::optional<u32> frame_offset_taken(const Op& op) {
    if (op.formula == nullptr || op.source == nullptr || op.source->opcode != "add" || op.to[0].width != Width::Wide)
        return std::nullopt;
    const std::vector<ptx::Operand>& operands = op.source->operands;
    if ((operands[1].name != "%SP" && operands[1].name != "%SPL") || operands[2].kind != ptx::Operand::Kind::Integer)
        return std::nullopt;
    return static_cast<u32>(operands[2].value);
}

}  // namespace gridlens::sim
