#include "gpu/sim/decode/decode.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/base/error.h"
#include "gpu/ptx/kernel_cache.h"
#include "gpu/ptx/lines.h"
#include "gpu/sim/addresses.h"
#include "gpu/sim/decode/annotator.h"
#include "gpu/sim/decode/basic_blocks.h"
#include "gpu/sim/decode/locals.h"
#include "gpu/sim/decode/recursion.h"
#include "gpu/sim/decode/unset_registers.h"
#include "gpu/sim/decode/vector_pointers.h"
#include "gpu/sim/fast/optimiser.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/trackers/taint_rules.h"

namespace gridlens::sim {
namespace {

/// Lanes that fail a guard must not leave, call or wait with the rest, so they branch around such an op.
void branch_around(std::vector<Op>& ops, std::size_t first) {
    const auto own = ops.begin() + static_cast<std::ptrdiff_t>(first);
    const auto op = std::find_if(
        own, ops.end(), [](const Op& any) { return any.guard && any.flow != Flow::Next && any.flow != Flow::Branch; });
    if (op == ops.end()) return;
    Op branch = {
        .flow = Flow::Branch, .guard = op->guard, .target = static_cast<u32>(ops.size() + 1), .line = op->line};
    branch.guard.negated = !branch.guard.negated;
    for (auto next = own; next != ops.end(); ++next) next->guard = {};
    ops.insert(own, branch);
}

void decode_instruction(Decoder& decoder, const ptx::Instruction& instruction, u32 line) {
    std::vector<Op>& ops = decoder.routine.ops;
    const std::size_t first = ops.size();
    try {
        decoder.begin(instruction, line);
        decode_opcode(decoder);
        decoder.end();
        branch_around(ops, first);
    } catch (const UnsupportedInstruction&) {
        // A missing instruction is only an error if a thread gets here, and then the call stack gives the user's line.
        ops.resize(std::max(ops.size(), first + 1));
        for (std::size_t at = first; at < ops.size(); ++at) {
            ops[at] = {.run = run_refusal, .guard = decoder.guard(), .line = line, .source = &instruction};
        }
    }
}

void declare_signature(Decoder& decoder) {
    const ptx::Function& function = decoder.function;
    const auto declare = [&decoder](const ptx::Variable& variable) {
        const ParameterSlot slot = decoder.allocate_slot(variable.bytes());
        const bool is_register = variable.space == ptx::Space::Register;
        decoder.declare(variable.name,
                        {is_register ? Symbol::Kind::Register : Symbol::Kind::Slot, row_of(slot, 0), slot});
        return slot;
    };
    Routine& routine = decoder.routine;
    if (!function.is_kernel) {
        for (const ptx::Variable& variable : function.parameters) routine.parameters.push_back(declare(variable));
        for (const ptx::Variable& variable : function.results) routine.results.push_back(declare(variable));
        return;
    }
    u64 end = 0;
    std::vector<u32>& offsets = decoder.linker.code.parameter_offsets;
    for (const ptx::Variable& variable : function.parameters) {
        const u64 align = std::max({variable.align, ptx::type_bytes(variable.type), 1U});
        const u64 start = ceil_div(end, align) * align;
        decoder.declare(variable.name,
                        {.kind = Symbol::Kind::KernelParameter, .address = window_origin(parameter_window) + start});
        offsets.push_back(static_cast<u32>(start));
        end = start + variable.bytes();
    }
    offsets.push_back(static_cast<u32>(end));
}

/// -G ends every basic block with a `bra`, even to the next statement.
bool only_falls_through(const ptx::Function& function, std::size_t at) {
    const auto& instruction = std::get<ptx::Instruction>(function.body[at]);
    if (instruction.opcode != "bra" || instruction.operands.empty()) return false;
    for (++at; at < function.body.size() && std::holds_alternative<ptx::Label>(function.body[at]); ++at) {
        if (std::get<ptx::Label>(function.body[at]).name == instruction.operands[0].name) return true;
    }
    return false;
}

u32 mark_for(DecodedKernel& code, u32 line) {
    const auto at = static_cast<u32>(std::ranges::find(code.lines, line) - code.lines.begin());
    if (at == code.lines.size()) code.lines.push_back(line);
    return at;
}

void decode_function(Linker& linker, u32 number, DecodeMode mode) {
    const ptx::Module& module = linker.program.module;
    Decoder decoder(linker, number);
    const ptx::Function& function = decoder.function;
    std::vector<Op>& ops = decoder.routine.ops;
    declare_signature(decoder);
    std::optional<Annotator> annotator;
    if (mode == DecodeMode::Debug || mode == DecodeMode::TrackedDebug) annotator.emplace(decoder);

    const std::vector<u32> marks = ptx::line_marks(module, function);
    u32 line = 0, marked = 0, depth = 0;
    for (std::size_t at = 0; at < function.body.size(); ++at) {
        const ptx::Statement& statement = function.body[at];
        if (marks[at] != 0) marked = marks[at];
        if (annotator) annotator->before(at);
        if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
            // Inlined library code belongs to the user's line before it.
            if (const u32 own = module.user_line(instruction->location); own != 0) line = own;
            const std::size_t first = ops.size();
            if (!only_falls_through(function, at)) decode_instruction(decoder, *instruction, line);
            if (marked != 0 && ops.size() == first) decoder.emit_unguarded({.run = do_nothing});
            if (marked != 0) ops[first].mark = mark_for(linker.code, std::exchange(marked, 0));
        } else if (const auto* label = std::get_if<ptx::Label>(&statement)) {
            decoder.place_label(label->name);
        } else if (const auto* variable = std::get_if<ptx::Variable>(&statement)) {
            decoder.declare(*variable);
        } else if (const auto* directive = std::get_if<ptx::Directive>(&statement)) {
            if (const auto list = directive->branch_list())
                decoder.branch_lists.insert_or_assign(list->first, list->second);
        } else if (std::holds_alternative<ptx::OpenScope>(statement)) {
            decoder.open_scope();
            ++depth;
        } else if (depth != 0) {
            decoder.close_scope();
            --depth;
        }
        if (annotator) annotator->after(at);
    }
    decoder.emit_unguarded({.flow = Flow::Return});
    const RegisterVariables variables = describe_locals(decoder);
    for (u32 open = 0; open <= depth; ++open) decoder.close_scope();
    find_print_arguments(decoder.routine);
    watch_vector_pointers(decoder, variables);
    if (!annotator) find_unset_registers(decoder, variables);
    if (mode == DecodeMode::Tracked || mode == DecodeMode::TrackedDebug) {
        add_taint_observers(decoder.routine);
    } else {
        watch_unset_registers(decoder);
    }
    const std::vector<u32> joins = ptx::post_dominators(flow_graph(ops));
    for (std::size_t at = 0; at < ops.size(); ++at) ops[at].join = joins[at];
    find_carried_registers(decoder.routine);
}

std::unique_ptr<const DecodedKernel> decode(const ptx::Program& program, const std::string& entry, DecodeMode mode) {
    const ptx::Function* kernel = program.module.find_function(entry);
    if (kernel == nullptr || !kernel->is_kernel || !kernel->defined)
        throw BadInput(fmt::format("There is no kernel named {}.", entry));
    auto code = std::make_unique<DecodedKernel>();
    code->routines.resize(program.module.functions.size());
    code->kernel = static_cast<u32>(kernel - program.module.functions.data());
    code->has_short_ways = mode != DecodeMode::Plain;
    Linker linker = {.program = program, .code = *code, .wanted = {code->kernel}};
    for (std::size_t next = 0; next < linker.wanted.size(); ++next) {
        if (const u32 number = linker.wanted[next]; code->routines[number].ops.empty())
            decode_function(linker, number, mode);
    }
    // What a Debugger adds must not count.
    if (has_recursion(*code))
        estimate_stack_use(*code, mode == DecodeMode::Plain ? *code : *decode(program, entry, DecodeMode::Plain));
    if (mode == DecodeMode::Fast || mode == DecodeMode::FastAvx2) optimise(*code, mode);
    return code;
}

}  // namespace

const DecodedKernel& decoded_kernel(const std::shared_ptr<const ptx::Program>& program, const std::string& entry,
                                    DecodeMode mode) {
    static ptx::KernelCache<std::pair<std::string, DecodeMode>, DecodedKernel> cache;
    try {
        return cache.get(program, {entry, mode}, [&] { return decode(*program, entry, mode); });
    } catch (const UnsupportedInstruction&) {
        throw Unsupported("The kernel's PTX uses a register that it does not declare.");
    }
}

DecodeMode fastest_mode() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("popcnt"))
        return DecodeMode::FastAvx2;
#endif
    return DecodeMode::Fast;
}

Array array_of(const ptx::Program& program, const ptx::Variable& variable) {
    using ptx::Space;
    const MemorySpace space = variable.space == Space::Shared  ? MemorySpace::Shared
                              : variable.space == Space::Const ? MemorySpace::Constant
                                                               : MemorySpace::Global;
    const auto known = program.debug.statics.find(variable.name);
    if (known != program.debug.statics.end() && known->second.type.bytes != 0) {
        const ptx::SourceVariable& source = known->second;
        Array array = {source.name, space, std::nullopt, source.type, variable.bytes(), source.extents};
        if (saturating_product(array.extents) != array.elements()) array.extents = {array.elements()};
        return array;
    }
    const u32 bytes = std::clamp(ptx::type_bytes(variable.type), 1U, 8U);
    const ValueType type = scalar_type(variable.type, ScalarKind::Unsigned, bytes);
    return {variable.name, space, std::nullopt, type, variable.bytes(), {variable.bytes() / bytes}};
}

std::optional<u64> symbol_address(const ptx::Module& module, const std::string& name) {
    const auto variable = std::ranges::find(module.variables, name, &ptx::Variable::name);
    if (variable != module.variables.end())
        return window_origin(variable_windows + (variable - module.variables.begin()));
    const ptx::Function* function = module.find_function(name);
    if (function == nullptr) return std::nullopt;
    return window_origin(function_window) + (function - module.functions.data());
}

}  // namespace gridlens::sim
