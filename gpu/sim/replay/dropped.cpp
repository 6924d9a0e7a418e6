#include "gpu/sim/replay/dropped.h"

#include <algorithm>
#include <array>
#include <set>

namespace gridlens::sim {
namespace {

struct Token {
    std::string_view text;
    u32 line = 0;
};

constexpr std::array<std::string_view, 11> assigning = {
    "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="};
constexpr std::array<std::string_view, 7> other_pairs = {"++", "--", "==", "!=", "<=", ">=", "->"};

std::size_t token_length(std::string_view text) {
    const auto through = [text](std::string_view end) {
        return std::min(text.find(end, 2), text.size() - end.size()) + end.size();
    };
    if (text.starts_with("//")) return through("\n");
    if (text.starts_with("/*")) return through("*/");
    std::size_t length = 1;
    if (text[0] == '"' || text[0] == '\'') {
        while (length < text.size() && text[length] != text[0] && text[length] != '\n')
            length += text[length] == '\\' ? 2 : 1;
        return std::min(length + 1, text.size());
    }
    for (const std::string_view symbol : assigning) length = text.starts_with(symbol) ? symbol.size() : length;
    for (const std::string_view symbol : other_pairs) length = text.starts_with(symbol) ? symbol.size() : length;
    const auto in_word = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
    };
    return std::max<std::size_t>(length, std::ranges::find_if_not(text, in_word) - text.begin());
}

/// From line `first` to the brace that ends the function there, without blanks and comments.
std::vector<Token> tokens_of(std::string_view text, u32 first) {
    std::vector<Token> tokens;
    int depth = 0;
    for (u32 line = 1; !text.empty();) {
        const std::string_view token = text.substr(0, token_length(text));
        text.remove_prefix(token.size());
        const bool blank =
            static_cast<unsigned char>(token[0]) <= ' ' || token.starts_with("//") || token.starts_with("/*");
        if (line >= first && !blank) {
            tokens.push_back({token, line});
            if (token == "{") ++depth;
            if (token == "}" && --depth == 0) break;
        }
        line += static_cast<u32>(std::ranges::count(token, '\n'));
    }
    return tokens;
}

bool is_assigned(const std::vector<Token>& tokens, std::size_t at) {
    const std::string_view before = tokens[at - 1].text, after = tokens[at + 1].text;
    if (before == "." || before == "->") return false;
    if (after == "++" || after == "--") return true;
    if (before == "++" || before == "--") return after != "[" && after != "." && after != "->";
    return before != "*" && std::ranges::find(assigning, after) != assigning.end();
}

/// What the code says of the source.
struct Evidence {
    std::map<std::string, std::set<u32>> assigned;  ///< by variable: the lines on which it gets a new home
    u32 first_loop = ~0U;                           ///< its line
};

/// The registers that carry values from block to block: all others are written once.
std::set<std::string> carriers_of(const ptx::Function& function) {
    std::set<std::string> written, carriers;
    for (const ptx::Statement& statement : function.body) {
        const auto* instruction = std::get_if<ptx::Instruction>(&statement);
        if (instruction == nullptr || instruction->opcode != "mov" || instruction->operands.empty()) continue;
        const std::string& name = instruction->operands[0].name;
        if (!name.empty() && !written.insert(name).second) carriers.insert(name);
    }
    return carriers;
}

Evidence evidence_of(const ptx::Module& module, const ptx::Function& function, const ptx::SourceFunction& source) {
    Evidence evidence;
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
            evidence.first_loop = std::min(evidence.first_loop, label_lines[name]);
        }
    }
    for (const ptx::SourceVariable& variable : source.variables) {
        std::set<u32>& assigned = evidence.assigned[variable.name];
        assigned.insert(variable.line);
        for (const ptx::Home& home : variable.homes)
            assigned.insert(lines[home.begin.empty() ? home.name : home.begin]);
    }
    return evidence;
}

}  // namespace

std::map<std::string, u32> stale_from(const ptx::Program& program, const ptx::Function& function,
                                      const ptx::SourceFunction& source) {
    std::map<std::string, u32> stale;
    if (source.file != program.module.user_file) return stale;
    const std::vector<Token> tokens = tokens_of(program.source, source.line);
    const Evidence evidence = evidence_of(program.module, function, source);
    for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
        const auto variable = evidence.assigned.find(std::string(tokens[at].text));
        if (variable == evidence.assigned.end() || !is_assigned(tokens, at)) continue;
        const auto end =
            std::ranges::find(tokens.begin() + static_cast<std::ptrdiff_t>(at), tokens.end() - 1, ";", &Token::text);
        const auto seen = variable->second.lower_bound(tokens[at].line);
        if (seen != variable->second.end() && *seen <= end->line) continue;
        // A loop can carry the stale value back to an earlier line.
        stale.emplace(variable->first, std::min(tokens[at].line, evidence.first_loop));
    }
    return stale;
}

}  // namespace gridlens::sim
