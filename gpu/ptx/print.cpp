#include "gpu/ptx/print.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gridlens::ptx {
namespace {

template <class Item, class Print>
std::string joined(const std::vector<Item>& items, Print print_item, std::string_view separator = ", ") {
    return fmt::to_string(fmt::join(items | std::views::transform(print_item), separator));
}

std::string with_offset(const std::string& name, i64 offset) {
    return offset == 0 ? name : fmt::format("{}+{}", name, offset);
}

std::string operand_text(const Operand& operand) {
    switch (operand.kind) {
        case Operand::Kind::Name: return (operand.negated ? "!" : "") + with_offset(operand.name, operand.value);
        case Operand::Kind::Integer: return std::to_string(operand.value);
        case Operand::Kind::Float32: return fmt::format("0f{:08X}", static_cast<u32>(operand.value));
        case Operand::Kind::Float64: return fmt::format("0d{:016X}", static_cast<u64>(operand.value));
        case Operand::Kind::Vector: return "{" + joined(operand.items, operand_text) + "}";
        case Operand::Kind::List: return "(" + joined(operand.items, operand_text) + ")";
        case Operand::Kind::Pair: return joined(operand.items, operand_text, "|");
        case Operand::Kind::Address: break;
    }
    std::string text = operand.name.empty() ? std::to_string(operand.value) : with_offset(operand.name, operand.value);
    for (const Operand& item : operand.items) text += ", " + operand_text(item);
    return "[" + text + "]";
}

std::string initializer_text(const Initializer& entry, std::string_view type) {
    if (entry.symbol.empty()) {
        if (type == "f32") return fmt::format("0f{:08X}", entry.bits);
        return type == "f64" ? fmt::format("0d{:016X}", entry.bits) : std::to_string(static_cast<i64>(entry.bits));
    }
    const std::string address =
        with_offset(entry.generic ? "generic(" + entry.symbol + ")" : entry.symbol, static_cast<i64>(entry.bits));
    return entry.mask == 0 ? address : fmt::format("0x{:X}({})", entry.mask, address);
}

std::string linkage_text(const std::string& linkage) { return linkage.empty() ? "" : "." + linkage + " "; }

std::string variable_text(const Variable& variable) {
    std::string text = linkage_text(variable.linkage);
    text += space_names.at(static_cast<std::size_t>(variable.space));
    if (variable.managed) text += " .attribute(.managed)";
    if (variable.align != 0) text += fmt::format(" .align {}", variable.align);
    if (variable.vector != 1) text += fmt::format(" .v{}", variable.vector);
    text += fmt::format(" .{} {}", variable.type, variable.name);
    if (variable.registers != 0) text += fmt::format("<{}>", variable.registers);
    if (variable.count) text += *variable.count == 0 ? "[]" : fmt::format("[{}]", *variable.count);
    if (variable.initial.empty()) return text;
    const std::string values =
        joined(variable.initial, [&](const Initializer& entry) { return initializer_text(entry, variable.type); });
    return text + " = " + (variable.count || variable.vector != 1 ? "{" + values + "}" : values);
}

std::string heading(const Function& function, bool for_body) {
    std::string text = linkage_text(function.linkage) + (function.is_kernel ? ".entry " : ".func ");
    if (!function.results.empty()) text += "(" + joined(function.results, variable_text) + ") ";
    text += function.name + "(" + joined(function.parameters, variable_text) + ")";
    // A kernel's tuning directives belong to its body alone.
    if (for_body || !function.is_kernel || !function.defined) {
        for (const std::string& attribute : function.attributes) text += "\n" + attribute;
    }
    return text;
}

void print_body(const Function& function, std::string& text) {
    Location current;
    text += "\n" + heading(function, true) + "\n{\n";
    for (const Statement& statement : function.body) {
        if (const auto* instruction = std::get_if<Instruction>(&statement)) {
            if (instruction->location != current && instruction->location.line != 0) {
                current = instruction->location;
                text += fmt::format("\t.loc {} {} {}\n", current.file, current.line, current.column);
            }
            text += "\t" + print(*instruction);
        } else if (const auto* variable = std::get_if<Variable>(&statement)) {
            text += "\t" + variable_text(*variable) + ";";
        } else if (const auto* label = std::get_if<Label>(&statement)) {
            text += label->name + ":";
        } else if (const auto* directive = std::get_if<Directive>(&statement)) {
            text += "\t" + directive->text;
        } else {
            text += std::holds_alternative<OpenScope>(statement) ? "\t{" : "\t}";
        }
        text += '\n';
    }
    text += "}\n";
}

}  // namespace

std::string print(const Instruction& instruction) {
    std::string text = instruction.guard ? "@" + operand_text(*instruction.guard) + " " : "";
    text += instruction.spelling();
    if (!instruction.operands.empty()) text += " " + joined(instruction.operands, operand_text);
    return text + ";";
}

std::string print(const Module& module) {
    std::string text = fmt::format(".version {}\n.target {}\n.address_size 64\n\n", module.version, module.target);
    for (const auto& [number, path] : module.files) text += fmt::format(".file {} \"{}\"\n", number, path);
    for (const Function& function : module.functions) text += heading(function, false) + ";\n";
    for (const Variable& variable : module.variables) text += variable_text(variable) + ";\n";
    for (const Function& function : module.functions) {
        if (function.defined) print_body(function, text);
    }
    return text;
}

}  // namespace gridlens::ptx
