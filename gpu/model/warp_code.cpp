#include "gpu/model/warp_code.h"

#include <algorithm>

#include "gpu/base/error.h"

namespace gridlens::model {
namespace {

constexpr const char *marks_name = "gridlens_marks", *mark_register = "%gridlens_mark";

/// Each load in flight holds registers, so a compiler gathers only so many.
constexpr u32 most_gathered_loads = 16;

bool ends_basic_block(const ptx::Instruction& instruction) {
    return instruction.is_any({"bra", "brx", "call", "ret", "exit", "trap", "bar", "barrier", "membar", "fence"});
}

WarpStep::Kind kind_of(const ptx::Instruction& instruction) {
    using enum WarpStep::Kind;
    if (instruction.has("param")) return instruction.opcode == "ld" ? Free : Arithmetic;
    if (instruction.is_any({"ld", "ldu", "atom"})) return Load;
    if (instruction.is_any({"st", "red"})) return Store;
    if (instruction.is_any({"bar", "barrier"}))
        return instruction.has("warp") || instruction.has("arrive") ? Arithmetic : Barrier;
    if (instruction.opcode == "mov" && instruction.operands.size() == 2) {
        const std::string& source = instruction.operands[1].name;
        return source.starts_with("%tid") || source.starts_with("%ctaid") ? Arithmetic : Free;
    }
    return instruction.opcode == "cvta" ? Free : Arithmetic;
}

/// Every name counts as a register. One that nothing writes, such as a label, never makes a warp wait.
class RegisterNumbers {
public:
    explicit RegisterNumbers(u32& count) : count_(count) {}

    void add(const ptx::Operand& operand, std::vector<u32>& list) {
        for (const ptx::Operand& item : operand.items) add(item, list);
        if (operand.name.empty()) return;
        const auto [known, fresh] = numbers_.try_emplace(operand.name, count_);
        count_ += fresh ? 1 : 0;
        list.push_back(known->second);
    }

private:
    u32& count_;
    std::map<std::string, u32> numbers_;
};

WarpStep step_of(const ptx::Instruction& instruction, u32 line, RegisterNumbers& names) {
    WarpStep step = {.kind = kind_of(instruction), .line = line, .instruction = &instruction};
    if (instruction.guard) names.add(*instruction.guard, step.reads);
    for (const ptx::Operand& operand : instruction.operands) {
        const bool written = &operand == instruction.operands.data() && !ends_basic_block(instruction) &&
                             operand.kind != ptx::Operand::Kind::Address;
        names.add(operand, written ? step.writes : step.reads);
    }
    return step;
}

struct PlacedStep {
    WarpStep step;
    u32 round = 0;  ///< how many loads, one after another, must come back before it
};

void gather_loads(std::vector<PlacedStep>& basic_block) {
    std::map<u32, u32> ready, used;
    std::array<u32, 2> stored{};  // in global memory, and in shared
    u32 loads = 0, latest = 0;
    for (auto& [step, round] : basic_block) {
        const ptx::Instruction* const instruction = step.instruction;
        const bool is_load = step.kind == WarpStep::Kind::Load;
        const bool stores = step.kind == WarpStep::Kind::Store || instruction->opcode == "atom";
        const std::array<bool, 2> reaches = {!instruction->has("shared"), !instruction->has("global")};
        for (const u32 number : step.reads) round = std::max(round, ready[number]);
        for (const u32 number : step.writes) round = std::max(round, used[number]);
        if (stores || ends_basic_block(*instruction)) round = std::max(round, latest);
        if (is_load) round = std::max(round, loads++ / most_gathered_loads);
        for (std::size_t space = 0; space < stored.size(); ++space) {
            if (is_load && reaches[space] && !instruction->has("nc")) round = std::max(round, stored[space]);
            if (stores && reaches[space]) stored[space] = round;
        }
        for (const u32 number : step.reads) used[number] = std::max(used[number], round);
        for (const u32 number : step.writes) ready[number] = used[number] = round + (is_load ? 1 : 0);
        latest = std::max(latest, round);
    }
    std::ranges::stable_sort(basic_block, {}, &PlacedStep::round);
}

/// Gives the number of the next basic block.
u32 insert_marks(ptx::Function& function, u32 number) {
    std::vector<ptx::Statement> body = {ptx::Variable{.type = "b32", .name = mark_register}};
    bool marked = false;
    for (ptx::Statement& statement : function.body) {
        const auto* instruction = std::get_if<ptx::Instruction>(&statement);
        if (instruction != nullptr && !marked) {
            body.emplace_back(ptx::Instruction{
                .opcode = "ld",
                .modifiers = {"const", "u8"},
                .operands = {{.name = mark_register}, {ptx::Operand::Kind::Address, marks_name, number++}},
                .location = instruction->location});
        }
        if (instruction != nullptr) marked = !ends_basic_block(*instruction);
        if (std::holds_alternative<ptx::Label>(statement)) marked = false;
        body.push_back(std::move(statement));
    }
    function.body = std::move(body);
    return number;
}

void add_basic_blocks(WarpCode& code, const ptx::Module& module, const ptx::Function& function) {
    std::vector<std::vector<PlacedStep>> basic_blocks;
    RegisterNumbers names(code.registers);
    u32 line = 0;
    for (const ptx::Instruction& instruction : function.all<ptx::Instruction>()) {
        if (const u32 own = module.user_line(instruction.location); own != 0) line = own;
        if (!instruction.operands.empty() && instruction.operands[0].name == mark_register) {
            basic_blocks.emplace_back();
        } else {
            basic_blocks.back().push_back({step_of(instruction, line, names)});
        }
    }
    for (std::vector<PlacedStep>& placed : basic_blocks) {
        gather_loads(placed);
        const auto first = static_cast<u32>(code.steps.size());
        BasicBlock& basic_block = code.basic_blocks.emplace_back(first, first + static_cast<u32>(placed.size()));
        for (PlacedStep& each : placed) {
            if (each.step.kind == WarpStep::Kind::Load || each.step.kind == WarpStep::Kind::Store)
                code.memory_steps[each.step.instruction] = static_cast<u32>(code.steps.size());
            if (each.step.kind != WarpStep::Kind::Free) ++basic_block.issued;
            code.steps.push_back(std::move(each.step));
        }
    }
}

}  // namespace

WarpCode warp_code_of(ptx::Module module, const std::string& entry) {
    const auto program = std::make_shared<ptx::Program>(ptx::Program{std::move(module)});
    ptx::Module& marked = program->module;
    const ptx::Function* kernel = marked.find_function(entry);
    if (kernel == nullptr) throw Unsupported("The compiled code does not have this kernel.");
    WarpCode code = {program};
    u32 count = 0;
    for (const ptx::Function* reached : ptx::reachable_functions(marked, *kernel)) {
        ptx::Function& function = marked.functions[reached - marked.functions.data()];
        count = insert_marks(function, count);
        add_basic_blocks(code, marked, function);
    }
    marked.variables.push_back(
        {.space = ptx::Space::Const, .type = "b8", .name = marks_name, .count = std::max(count, 1U)});
    return code;
}

Job marked_job(Job job, const WarpCode& code) {
    // A whole program's variables go by their places in the module, and another compile may have dropped some.
    const std::vector<ptx::Variable>&before = job.program->module.variables, &after = code.marked->module.variables;
    const auto new_place = [&](std::size_t place) {
        return static_cast<u32>(std::ranges::find(after, before[place].name, &ptx::Variable::name) - after.begin());
    };
    std::vector<std::shared_ptr<const Store>> values(after.size());
    for (std::size_t place = 0; place < job.variables.size(); ++place) {
        if (new_place(place) < after.size()) values[new_place(place)] = job.variables[place];
    }
    const auto buffers = static_cast<u32>(job.buffers.size());
    for (Placement& placement : job.placements) {
        if (placement.array >= buffers) placement.array = buffers + new_place(placement.array - buffers);
    }
    std::erase_if(job.placements, [&](const Placement& any) { return any.array == buffers + after.size(); });
    job.variables = std::move(values);
    job.program = code.marked;
    return job;
}

}  // namespace gridlens::model
