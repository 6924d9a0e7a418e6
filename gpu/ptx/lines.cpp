#include "gpu/ptx/lines.h"

namespace gridlens::ptx {

bool is_glue(const Instruction& instruction) {
    return instruction.is_any({"mov", "bra", "ret"}) || (instruction.opcode == "not" && instruction.has("pred")) ||
           (instruction.opcode == "st" && instruction.has("param"));
}

std::set<std::string> branch_targets(const Function& function) {
    std::set<std::string> targets;
    for (const Instruction& instruction : function.all<Instruction>()) {
        if (instruction.opcode == "bra" && !instruction.operands.empty()) targets.insert(instruction.operands[0].name);
        if (instruction.opcode != "brx") continue;
        // The targets of an indexed branch are in a directive, so any label may be one.
        for (const Label& label : function.all<Label>()) targets.insert(label.name);
    }
    return targets;
}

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
    std::optional<std::size_t> scope;  // the latest `{`, until something in it may be skipped or is marked
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const Statement& statement = function.body[at];
        const auto* label = std::get_if<Label>(&statement);
        const auto* instruction = std::get_if<Instruction>(&statement);
        if (std::holds_alternative<OpenScope>(statement) && !scope) scope = at;
        if (label != nullptr && targets.contains(label->name)) {
            marked = 0;
            scope.reset();
        }
        if (lines[at] != 0 && lines[at] != marked) {
            marked = lines[at];
            marks[scope.value_or(at)] = marked;
            scope.reset();
        }
        if (std::holds_alternative<CloseScope>(statement) || (instruction != nullptr && instruction->guard))
            scope.reset();
    }
    return marks;
}

}  // namespace gridlens::ptx
