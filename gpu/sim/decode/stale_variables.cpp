#include "gpu/sim/decode/stale_variables.h"

#include <algorithm>
#include <set>

#include "gpu/source/tokens.h"

namespace gridlens::sim {
namespace {

using source::Token;

/// The tokens from line `first` to the brace that ends the function there.
std::vector<Token> function_tokens(std::string_view text, u32 first) {
    std::vector<Token> tokens = source::code_tokens(text);
    std::erase_if(tokens, [first](const Token& token) { return token.line < first; });
    const auto open = std::ranges::find(tokens, "{", &Token::text);
    if (open != tokens.end()) tokens.resize(source::past(tokens, open - tokens.begin()));
    return tokens;
}

bool is_assigned(const std::vector<Token>& tokens, std::size_t at) {
    const std::string_view before = tokens[at - 1].text, after = tokens[at + 1].text;
    if (before == "." || before == "->") return false;
    if (after == "++" || after == "--") return true;
    if (before == "++" || before == "--") return after != "[" && after != "." && after != "->";
    return before != "*" &&
           source::is_one_of(after, {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
}

/// What the code says of the source.
struct Assignments {
    std::map<std::string, std::set<u32>> assigned;  ///< by variable: the lines on which it gets a new home
    u32 first_loop = ~0U;                           ///< its line
};

/// The registers that carry values from block to block: all others are written once.
std::set<std::string> carriers_of(const ptx::Function& function) {
    std::set<std::string> written, carriers;
    for (const ptx::Instruction& instruction : function.all<ptx::Instruction>()) {
        if (instruction.opcode != "mov" || instruction.operands.empty()) continue;
        const std::string& name = instruction.operands[0].name;
        if (!name.empty() && !written.insert(name).second) carriers.insert(name);
    }
    return carriers;
}

Assignments assignments_in(const ptx::Module& module, const ptx::Function& function,
                           const ptx::SourceFunction& source) {
    Assignments found;
    const std::set<std::string> carriers = carriers_of(function);
    // The line that may have assigned something just before each label, and the first that writes each register.
    std::map<std::string, u32> lines, label_lines;
    u32 line = 0;
    bool begun = false, carrying = false;
    for (const ptx::Statement& statement : function.body) {
        if (const auto* label = std::get_if<ptx::Label>(&statement)) {
            label_lines[label->name] = line;
            lines[label->name] = carrying ? 0 : line;
        }
        const auto* instruction = std::get_if<ptx::Instruction>(&statement);
        if (instruction == nullptr || instruction->operands.empty()) continue;
        if (const u32 own = module.user_line(instruction->location); own != 0 && own != line) {
            line = own;
            begun = false;
        }
        const std::string& name = instruction->operands[0].name;
        // Once a line has begun, reading a carrier is how it gets the value of a `?:`.
        begun |= !carriers.contains(instruction->operands.back().name);
        carrying = !begun || carriers.contains(name) || instruction->opcode == "bra";
        if (instruction->opcode != "bra") {
            lines.emplace(name, line);
        } else if (label_lines.contains(name)) {
            found.first_loop = std::min(found.first_loop, label_lines[name]);
        }
    }
    for (const ptx::SourceVariable& variable : source.variables) {
        std::set<u32>& assigned = found.assigned[variable.name];
        assigned.insert(variable.line);
        for (const ptx::Home& home : variable.homes)
            assigned.insert(lines[home.begin.empty() ? home.name : home.begin]);
    }
    return found;
}

}  // namespace

std::map<std::string, u32> stale_from(const ptx::Program& program, const ptx::Function& function,
                                      const ptx::SourceFunction& source) {
    std::map<std::string, u32> stale;
    if (source.file != program.module.user_file) return stale;
    const std::vector<Token> tokens = function_tokens(program.source, source.line);
    const Assignments found = assignments_in(program.module, function, source);
    for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
        const auto variable = found.assigned.find(std::string(tokens[at].text));
        if (variable == found.assigned.end() || !is_assigned(tokens, at)) continue;
        const auto end =
            std::ranges::find(tokens.begin() + static_cast<std::ptrdiff_t>(at), tokens.end() - 1, ";", &Token::text);
        const auto seen = variable->second.lower_bound(tokens[at].line);
        if (seen != variable->second.end() && *seen <= end->line) continue;
        // A loop can carry the stale value back to an earlier line.
        stale.emplace(variable->first, std::min(tokens[at].line, found.first_loop));
    }
    return stale;
}

}  // namespace gridlens::sim
