#include "gpu/ptx/copies.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace gridlens::ptx {
namespace {

using NameList = std::vector<std::string_view>;

void list_names(const Operand& operand, NameList& names) {
    if (!operand.name.empty()) names.push_back(operand.name);
    for (const Operand& item : operand.items) list_names(item, names);
}

/// The registers whose values something other than a copy depends on.
std::unordered_set<std::string_view> used_registers(const Function& function) {
    // A number that is passed to a function counts as used: sqrtf and atomicAdd are calls.
    std::unordered_map<std::string_view, bool> is_struct;
    for (const Variable& result : function.results) is_struct[result.name] = result.count.has_value();
    std::unordered_map<std::string_view, NameList> moved_from;
    NameList pending;
    for (const Statement& statement : function.body) {
        if (const auto* variable = std::get_if<Variable>(&statement))
            is_struct[variable->name] = variable->count.has_value();
        const auto* instruction = std::get_if<Instruction>(&statement);
        if (instruction == nullptr || instruction->operands.size() < 2) continue;
        const std::vector<Operand>& operands = instruction->operands;
        if (instruction->opcode == "mov") {
            NameList targets;
            list_names(operands[0], targets);
            for (const std::string_view target : targets) list_names(operands[1], moved_from[target]);
            continue;
        }
        if (operands[0].kind == Operand::Kind::Address) list_names(operands[0], pending);
        if (instruction->opcode == "st" && (!instruction->has("param") || is_struct[operands[0].name])) continue;
        for (std::size_t at = 1; at < operands.size(); ++at) list_names(operands[at], pending);
    }
    std::unordered_set<std::string_view> used;
    while (!pending.empty()) {
        const std::string_view name = pending.back();
        pending.pop_back();
        const auto sources = moved_from.find(name);
        if (used.insert(name).second && sources != moved_from.end())
            pending.insert(pending.end(), sources->second.begin(), sources->second.end());
    }
    return used;
}

}  // namespace

std::set<const Instruction*> copying_loads(const Function& function) {
    const std::unordered_set<std::string_view> used = used_registers(function);
    std::set<const Instruction*> loads;
    for (const Statement& statement : function.body) {
        const auto* load = std::get_if<Instruction>(&statement);
        if (load == nullptr || (load->opcode != "ld" && load->opcode != "ldu") || load->operands.empty()) continue;
        NameList values;
        list_names(load->operands[0], values);
        if (std::ranges::none_of(values, [&used](std::string_view name) { return used.contains(name); }))
            loads.insert(load);
    }
    return loads;
}

}  // namespace gridlens::ptx
