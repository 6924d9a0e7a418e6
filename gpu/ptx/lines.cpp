#include "gpu/ptx/lines.h"

#include <set>

namespace gridlens::ptx {
namespace {

bool is_glue(const Instruction& instruction) {
    return instruction.opcode == "mov" || (instruction.opcode == "bra" && !instruction.guard);
}

std::set<std::string> branch_targets(const Function& function) {
    std::set<std::string> targets;
    for (const Statement& statement : function.body) {
        const auto* instruction = std::get_if<Instruction>(&statement);
        if (instruction == nullptr) continue;
        if (instruction->opcode == "bra" && !instruction->operands.empty())
            targets.insert(instruction->operands[0].name);
        if (instruction->opcode != "brx") continue;
        // The targets of an indexed branch are in a directive, so any label may be one.
        for (const Statement& other : function.body) {
            if (const auto* label = std::get_if<Label>(&other)) targets.insert(label->name);
        }
    }
    return targets;
}

/// Steps back over the `{` and the declarations that lead up to a statement.
std::size_t outside_scope(const Function& function, std::size_t at) {
    std::size_t found = at;
    for (; at > 0; --at) {
        const Statement& before = function.body[at - 1];
        if (std::holds_alternative<OpenScope>(before)) {
            found = at - 1;
        } else if (!std::holds_alternative<Variable>(before)) {
            break;
        }
    }
    return found;
}

}  // namespace

std::vector<u32> counted_lines(const Module& module, const Function& function) {
    std::vector<u32> lines(function.body.size());
    std::optional<Location> run;
    std::optional<std::size_t> stand_in;  // the run's first instruction, while the run is all glue
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const auto* instruction = std::get_if<Instruction>(&function.body[at]);
        if (instruction == nullptr) continue;
        const bool glue = is_glue(*instruction);
        const bool first = run != instruction->location;
        if (first) stand_in.reset();
        if (first && glue) stand_in = at;
        run = instruction->location;
        if (!glue && stand_in) {
            lines[*stand_in] = 0;
            stand_in.reset();
        }
        if (first || !glue) lines[at] = module.user_line(instruction->location);
    }
    return lines;
}

std::vector<u32> line_marks(const Module& module, const Function& function) {
    const std::vector<u32> lines = counted_lines(module, function);
    const std::set<std::string> targets = branch_targets(function);
    std::vector<u32> marks(lines.size());
    u32 marked = 0;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const auto* label = std::get_if<Label>(&function.body[at]);
        if (label != nullptr && targets.contains(label->name)) marked = 0;
        if (lines[at] == 0 || lines[at] == marked) continue;
        marked = lines[at];
        marks[outside_scope(function, at)] = marked;
    }
    return marks;
}

}  // namespace gridlens::ptx
