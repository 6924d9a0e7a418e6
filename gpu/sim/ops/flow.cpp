// Decodes branches, calls and the ways out of a function. interpreter.cpp runs them.
#include "gpu/sim/executor.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/ops/random_jump.h"

namespace gridlens::sim {
namespace {

using Kind = ptx::Operand::Kind;

void trap(const Op& op, OpContext& context) { context.executor.report_assertion(context, op, ""); }

Outputs is_case(const Op& op, const Inputs& in) { return {static_cast<u32>(in[0]) == op.offset}; }

void decode_indexed_branch(Decoder& decoder) {
    decoder.ignore({"uni"});
    const auto list = decoder.branch_lists.find(decoder.operand(1).name);
    require(decoder.take("idx") && list != decoder.branch_lists.end() && !decoder.guard());
    const Ref index = decoder.source(decoder.operand(0), b32_type);
    const Ref chosen = decoder.allocate(Width::Bit);
    for (std::size_t at = 0; at < list->second.size(); ++at) {
        decoder.emit({.to = {chosen}, .from = {index}, .formula = is_case, .offset = static_cast<i64>(at)});
        // Any other index is undefined behaviour, so the last target takes it.
        decoder.emit_branch(list->second[at], at + 1 < list->second.size() ? chosen : Ref{});
    }
}

/// A `.param` variable is a slot already. A register or a number is given one.
ParameterSlot slot_for(Decoder& decoder, const ptx::Operand& operand, bool is_result, std::vector<Op>& after) {
    const Symbol* symbol = operand.kind == Kind::Name ? decoder.find(operand.name) : nullptr;
    if (symbol != nullptr && symbol->kind == Symbol::Kind::Slot) return symbol->slot;
    const ParameterSlot slot = decoder.allocate_slot(8);
    if (is_result) {
        after.push_back({.run = run_copy, .to = {decoder.destination(operand)}, .from = {row_of(slot, 0)}});
    } else {
        decoder.emit({.run = run_copy, .to = {row_of(slot, 0)}, .from = {decoder.source(operand, b64_type)}});
    }
    return slot;
}

/// The functions that the driver supplies.
void decode_system_call(Decoder& decoder, const std::string& name, const CallSite& call) {
    const bool prints = name == "vprintf" && call.arguments.size() == 2;
    require(prints || (name == "__assertfail" && !call.arguments.empty()));
    Op op = {.run = prints ? run_printf : run_assertion};
    for (std::size_t at = 0; at < std::min(call.arguments.size(), op.from.size()); ++at)
        op.from[at] = row_of(call.arguments[at], 0);
    if (!call.results.empty()) op.to[0] = row_of(call.results[0], 0);
    decoder.emit(op);
    if (!prints) decoder.emit({.flow = Flow::Exit});
}

void decode_call(Decoder& decoder) {
    decoder.ignore({"uni"});
    const std::vector<ptx::Operand>& operands = decoder.instruction().operands;
    const std::size_t named = decoder.operand(0).kind == Kind::List ? 1 : 0;
    const ptx::Operand& callee = decoder.operand(named);
    CallSite call;
    std::vector<Op> after;
    if (named + 1 < operands.size()) {
        for (const ptx::Operand& item : operands[named + 1].items)
            call.arguments.push_back(slot_for(decoder, item, false, after));
    }
    for (const ptx::Operand& item : operands[0].items) call.results.push_back(slot_for(decoder, item, true, after));

    Linker& linker = decoder.linker;
    const std::vector<ptx::Function>& functions = linker.program.module.functions;
    const ptx::Function* function = linker.program.module.find_function(callee.name);
    require(function == nullptr || !function->is_kernel);
    if (function != nullptr && !function->defined) {
        decode_system_call(decoder, callee.name, call);
    } else if (!decode_random_jump(decoder, callee.name, call)) {
        Op op = {.flow = Flow::Call, .target = static_cast<u32>(decoder.routine.calls.size())};
        if (function == nullptr) op.address = decoder.source(callee, b64_type);
        if (function != nullptr) call.function = static_cast<u32>(function - functions.data());
        // An earlier launch may have stored the pointer, so it can lead to any function.
        for (u32 number = 0; number < functions.size(); ++number) {
            const bool possible = function == nullptr && functions[number].defined && !functions[number].is_kernel;
            if (possible || &functions[number] == function) linker.wanted.push_back(number);
        }
        decoder.routine.calls.push_back(call);
        decoder.emit(op);
    }
    for (const Op& op : after) decoder.emit(op);
}

void decode_branch(Decoder& decoder) {
    decoder.ignore({"uni"});
    const std::string& label = decoder.operand(0).name;
    decoder.end();
    decoder.emit_branch(label, decoder.guard());
}

void decode_exit(Decoder& decoder) {
    const std::string& opcode = decoder.instruction().opcode;
    decoder.ignore({"uni"});
    if (opcode == "trap" || opcode == "brkpt") decoder.emit({.run = trap});
    decoder.emit({.flow = opcode == "ret" ? Flow::Return : Flow::Exit});
}

}  // namespace

OpcodeTable flow_opcodes() {
    return {{"bra", decode_branch}, {"brx", decode_indexed_branch}, {"call", decode_call}, {"ret", decode_exit},
            {"exit", decode_exit},  {"trap", decode_exit},          {"brkpt", decode_exit}};
}

}  // namespace gridlens::sim
