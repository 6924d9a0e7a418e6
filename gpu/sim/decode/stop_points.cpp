#include "gpu/sim/decode/stop_points.h"

#include <algorithm>
#include <set>

#include "gpu/ptx/control_flow.h"
#include "gpu/ptx/lines.h"

namespace gridlens::sim {
namespace {

using ptx::Instruction;

struct ListedInstruction {
    const Instruction* instruction = nullptr;
    u32 statement = 0;
    bool starts_block = false;
    u32 target = 0;  ///< of a `bra`
};

/// A function's instructions, without what stands between them.
struct InstructionList {
    std::vector<ListedInstruction> entries;
    std::vector<u32> joins;
    std::map<std::string, std::vector<u32>> writers;  ///< by register

    const Instruction& operator[](std::size_t at) const { return *entries[at].instruction; }
    bool starts_run(std::size_t at) const { return at == 0 || (*this)[at].location != (*this)[at - 1].location; }

    /// Each register is written once, except those that carry a value into a block from several others. The block
    /// starts by reading them with a `mov`: a *merge*.
    bool is_merge(std::size_t at) const {
        if (at >= entries.size() || (*this)[at].opcode != "mov" || (*this)[at].operands.size() != 2) return false;
        const auto found = writers.find((*this)[at].operands[1].name);
        return found != writers.end() && found->second.size() > 1;
    }
};

InstructionList list(const ptx::Function& function) {
    InstructionList listing;
    const std::set<std::string> targets = ptx::branch_targets(function);
    std::map<std::string, u32> labels;
    bool starts_block = true;
    for (u32 at = 0; at < function.body.size(); ++at) {
        const auto next = static_cast<u32>(listing.entries.size());
        if (const auto* label = std::get_if<ptx::Label>(&function.body[at])) {
            labels[label->name] = next;
            starts_block |= targets.contains(label->name);
        } else if (const auto* instruction = std::get_if<Instruction>(&function.body[at])) {
            listing.entries.push_back({instruction, at, starts_block});
            starts_block = false;
            const std::vector<ptx::Operand>& operands = instruction->operands;
            const bool writes =
                !operands.empty() && operands[0].kind == ptx::Operand::Kind::Name && operands[0].name.starts_with('%');
            if (writes) listing.writers[operands[0].name].push_back(next);
        }
    }
    const auto end = static_cast<u32>(listing.entries.size());
    ptx::Graph successors(end);
    for (u32 at = 0; at < end; ++at) {
        const Instruction& instruction = listing[at];
        const bool branches = instruction.opcode == "bra" && !instruction.operands.empty();
        const bool leaves = instruction.is_any({"ret", "exit"});
        if (branches) listing.entries[at].target = labels[instruction.operands[0].name];
        if (branches || leaves) successors[at].push_back(leaves ? end : listing.entries[at].target);
        if (instruction.guard || !(branches || leaves)) successors[at].push_back(at + 1);
    }
    listing.joins = ptx::post_dominators(successors);
    return listing;
}

/// Whether a merge brings together one source variable's values, as after `if (c) x = 1; else x = 2;`.
bool merges_variable(const InstructionList& listing, std::size_t at, const ptx::SourceFunction* source) {
    if (source == nullptr) return false;
    const std::string& carrier = listing[at].operands[1].name;
    return std::ranges::any_of(source->variables, [&](const ptx::SourceVariable& variable) {
        const auto lives_in = [&variable](const std::string& name) {
            return std::ranges::find(variable.homes, name, &ptx::Home::name) != variable.homes.end();
        };
        return lives_in(carrier) && std::ranges::all_of(listing.writers.at(carrier), [&](u32 writer) {
                   return lives_in(listing[writer].operands.back().name);
               });
    });
}

/// The branches of `&&`, `||` and `?:` end in a merge of a value that is no variable's, within the same statement.
bool is_inside_expression(const InstructionList& listing, std::size_t branch, const ptx::SourceFunction* source) {
    const std::size_t join = listing.joins[branch];
    std::size_t at = join;
    bool nameless = false;
    for (; listing.is_merge(at) && (at == join || !listing.entries[at].starts_block); ++at) {
        if (listing[at].has("pred")) return true;
        nameless |= !merges_variable(listing, at, source);
    }
    if (!nameless) return false;
    if (listing[join].location == listing[branch].location) return true;
    // The returns of a function merge their values too, but each has a location of its own.
    const bool returns = at < listing.entries.size() && listing[at].opcode == "st" && !listing[at].operands.empty() &&
                         listing[at].operands[0].name.starts_with("func_retval");
    return !listing.starts_run(join) && !returns;
}

/// For a branch that tests an `if` or a loop: whether it is taken when the condition holds.
std::optional<bool> sense_of(const InstructionList& listing, std::size_t branch, const ptx::SourceFunction* source) {
    const Instruction& instruction = listing[branch];
    if (instruction.opcode != "bra" || !instruction.guard || instruction.guard->negated) return std::nullopt;
    if (listing.entries[branch].target <= branch) return true;  // the end of a do-while
    // Anything else jumps over its body on the condition's `not`, which is folded in `while (true)`. A `switch` has
    // none.
    const auto writer = listing.writers.find(instruction.guard->name);
    if (writer == listing.writers.end() || writer->second.size() != 1) return std::nullopt;
    const Instruction& test = listing[writer->second[0]];
    const bool constant = test.opcode == "mov" && test.operands.back().kind == ptx::Operand::Kind::Integer;
    if ((test.opcode != "not" && !constant) || is_inside_expression(listing, branch, source)) return std::nullopt;
    return false;
}

/// A run that only merges is nvcc's bookkeeping for the statement after it.
bool only_merges(const InstructionList& listing, std::size_t at) {
    for (; listing.is_merge(at); ++at) {
        if (at + 1 < listing.entries.size() && listing.starts_run(at + 1)) return true;
    }
    return false;
}

}  // namespace

std::multimap<std::size_t, StopPoint> stop_points_of(const ptx::Module& module, const ptx::Function& function,
                                                     const ptx::SourceFunction* source) {
    std::multimap<std::size_t, StopPoint> stop_points;
    if (std::ranges::none_of(ptx::counted_lines(module, function), [](u32 line) { return line != 0; }))
        return stop_points;
    const InstructionList listing = list(function);
    bool noted = false;      // whether lanes that get here are known to be in this statement
    bool after_and = false;  // whether this block follows an `&&` or `||`, and has the location of its last operand
    for (std::size_t at = 0; at < listing.entries.size(); ++at) {
        const Instruction& instruction = listing[at];
        const ptx::Location location = instruction.location;
        const u32 statement = listing.entries[at].statement;
        if (listing.entries[at].starts_block) after_and = listing.is_merge(at) && instruction.has("pred");
        if (listing.entries[at].starts_block || listing.starts_run(at)) noted = false;
        // Column 0 is the code that sets up a function's parameters.
        if (module.user_line(location) == 0 || location.column == 0) continue;

        const auto sense = sense_of(listing, at, source);
        const bool opens = listing.starts_run(at) && !only_merges(listing, at);
        const auto add = [&](StopPoint::Kind kind, Ref truth) {
            stop_points.emplace(statement, StopPoint{kind, location.line, location.column, statement, truth});
        };
        if (!noted && (opens || !ptx::is_glue(instruction) || (sense && !after_and))) {
            add(StopPoint::Kind::Statement, {});
            noted = true;
        }
        if (sense) add(StopPoint::Kind::Condition, {.negated = !*sense});
        if (instruction.opcode == "call" || instruction.opcode.starts_with("bar")) noted = false;
    }
    return stop_points;
}

}  // namespace gridlens::sim
