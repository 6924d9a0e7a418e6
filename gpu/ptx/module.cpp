#include "gpu/ptx/module.h"

#include <algorithm>
#include <set>

#include "gpu/base/text.h"

namespace gridlens::ptx {
namespace {

void add_names(const Operand& operand, std::set<std::string>& names) {
    if (!operand.name.empty() && operand.name[0] != '%') names.insert(operand.name);
    for (const Operand& item : operand.items) add_names(item, names);
}

/// The variables, labels and functions that a function's instructions mention.
std::set<std::string> names_in(const Function& function) {
    std::set<std::string> names;
    for (const Instruction& instruction : function.all<Instruction>()) {
        for (const Operand& operand : instruction.operands) add_names(operand, names);
    }
    return names;
}

}  // namespace

bool Instruction::is_any(std::initializer_list<std::string_view> opcodes) const {
    return std::ranges::find(opcodes, opcode) != opcodes.end();
}

bool Instruction::has(std::string_view modifier) const {
    return std::ranges::find(modifiers, modifier) != modifiers.end();
}

bool Instruction::has_any(std::initializer_list<std::string_view> wanted) const {
    return std::ranges::find_first_of(modifiers, wanted) != modifiers.end();
}

std::string Instruction::spelling() const {
    std::string text = opcode;
    for (const std::string& modifier : modifiers) text.append(".").append(modifier);
    return text;
}

std::optional<std::pair<std::string, std::vector<std::string>>> Directive::branch_list() const {
    constexpr std::string_view keyword = ".branchtargets";
    const std::size_t at = text.find(keyword), first = at + keyword.size();
    if (at == std::string::npos) return std::nullopt;
    std::vector<std::string> labels = split(text.substr(first, text.rfind(';') - first), ',');
    for (std::string& label : labels) label = std::string(trimmed(label));
    return std::pair(std::string(trimmed(text.substr(0, text.find(':')))), labels);
}

u64 Variable::bytes() const { return u64{type_bytes(type)} * vector * count.value_or(1); }

bool Function::has_loop() const {
    std::set<std::string_view> labels;
    return std::ranges::any_of(body, [&labels](const Statement& statement) {
        if (const auto* label = std::get_if<Label>(&statement)) labels.insert(label->name);
        const auto* step = std::get_if<Instruction>(&statement);
        return step != nullptr && step->opcode == "bra" && !step->operands.empty() &&
               labels.contains(step->operands[0].name);
    });
}

const Function* Module::find_function(std::string_view name) const {
    const auto found = std::ranges::find(functions, name, &Function::name);
    return found == functions.end() ? nullptr : &*found;
}

u32 type_bytes(std::string_view type) {
    static const std::map<std::string_view, u32> sizes = {
        {"pred", 1},   {"b8", 1},   {"u8", 1},  {"s8", 1},  {"b16", 2}, {"u16", 2},  {"s16", 2},
        {"f16", 2},    {"bf16", 2}, {"b32", 4}, {"u32", 4}, {"s32", 4}, {"f32", 4},  {"f16x2", 4},
        {"bf16x2", 4}, {"b64", 8},  {"u64", 8}, {"s64", 8}, {"f64", 8}, {"b128", 16}};
    const auto found = sizes.find(type);
    return found == sizes.end() ? 0 : found->second;
}

std::vector<const Function*> reachable_functions(const Module& module, const Function& function) {
    std::vector<const Function*> found = {&function};
    for (std::size_t next = 0; next < found.size(); ++next) {
        std::set<std::string> names = names_in(*found[next]);
        // A table of function pointers, such as a vtable, leads to the functions in it.
        for (const Variable& variable : module.variables) {
            if (!names.contains(variable.name)) continue;
            for (const Initializer& entry : variable.initial) names.insert(entry.symbol);
        }
        for (const Function& callee : module.functions) {
            if (!callee.defined || !names.contains(callee.name)) continue;
            if (std::ranges::find(found, &callee) == found.end()) found.push_back(&callee);
        }
    }
    return found;
}

u64 static_shared_bytes(const Module& module, const Function& kernel) {
    u64 total = 0;
    const auto add = [&total](const Variable& variable) {
        if (variable.space != Space::Shared) return;
        const u64 align = std::max({variable.align, type_bytes(variable.type), 1U});
        total = ceil_div(total, align) * align + variable.bytes();
    };
    std::set<std::string> names;
    for (const Function* function : reachable_functions(module, kernel)) {
        names.merge(names_in(*function));
        std::ranges::for_each(function->all<Variable>(), add);
    }
    for (const Variable& variable : module.variables) {
        if (names.contains(variable.name)) add(variable);
    }
    return total;
}

}  // namespace gridlens::ptx
