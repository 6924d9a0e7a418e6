#include "gpu/ptx/dependence.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "gpu/ptx/kernel_cache.h"

namespace gridlens::ptx {
namespace {

constexpr u32 any_input = 2 * other_input - 1;
/// Beside the inputs, a value carries whether it may point into the stack, and whether it may point elsewhere.
constexpr u32 into_stack = 2 * other_input, into_memory = 4 * other_input;
static_assert(scattering_input == 2 * into_memory);

/// What one function's names can depend on, wherever in it they are used.
struct FunctionInputs {
    std::unordered_map<std::string, u32> inputs;
    std::unordered_map<std::string, const Instruction*> makers;  ///< the latest instruction to write each
};

u32 special_inputs(std::string_view name) {
    if (const int axis = name.empty() ? -1 : name.back() - 'x'; axis >= 0 && axis < 3) {
        if (name.starts_with("%tid.")) return thread_index_input(axis);
        if (name.starts_with("%ctaid.")) return block_index_input(axis);
    }
    for (const std::string_view start : {"%lane", "%warpid", "%smid", "%clock", "%globaltimer"}) {
        if (name.starts_with(start)) return other_input;
    }
    return 0;
}

/// Spreads inputs through registers, calls and memory until nothing changes. The order of statements is ignored, and
/// all of memory is one place, so the result may list an input that has no effect.
class DependenceAnalysis {
public:
    DependenceAnalysis(const Module& module, const Function& kernel)
        : module_(module), functions_(reachable_functions(module, kernel)) {
        for (const Variable& parameter : kernel.parameters) names_[&kernel].inputs[parameter.name] = into_memory;
        for (const Variable& variable : module.variables) variables_.insert(variable.name);
    }

    Dependence run() {
        found_.loops = std::ranges::any_of(functions_, &Function::has_loop);
        while (std::exchange(changed_, false)) {
            for (const Function* function : functions_) walk(*function);
        }
        for (u32* inputs : {&found_.addresses, &found_.values, &found_.branches}) *inputs &= any_input;
        return found_;
    }

private:
    void join(u32& inputs, u32 more) {
        changed_ |= (more & ~inputs) != 0;
        inputs |= more;
    }

    u32 inputs_of(const Operand& operand) {
        u32 inputs = special_inputs(operand.name) | (variables_.contains(operand.name) ? into_memory : 0);
        if (const auto slot = slots_.find(operand.name); slot != slots_.end()) return slot->second;
        if (const auto found = here_->inputs.find(operand.name); found != here_->inputs.end()) inputs |= found->second;
        for (const Operand& item : operand.items) inputs |= inputs_of(item);
        return inputs;
    }

    void assign(const Operand& operand, u32 inputs) {
        for (const Operand& item : operand.items) assign(item, inputs);
        if (const auto slot = slots_.find(operand.name); slot != slots_.end()) {
            slot->second |= inputs;
        } else if (!operand.name.empty()) {
            join(here_->inputs[operand.name], inputs);
        }
    }

    void walk(const Function& function) {
        here_ = &names_[&function];
        slots_.clear();
        for (const Statement& statement : function.body) {
            if (const auto* variable = std::get_if<Variable>(&statement)) {
                if (variable->space == Space::Param) slots_[variable->name] = 0;
                if (variable->space == Space::Local) join(here_->inputs[variable->name], into_stack);
                if (variable->space == Space::Shared) join(here_->inputs[variable->name], into_memory);
            }
            const auto* instruction = std::get_if<Instruction>(&statement);
            if (instruction == nullptr) continue;
            if (instruction->guard) found_.branches |= inputs_of(*instruction->guard);
            if (instruction->operands.empty()) continue;
            if (instruction->is_any({"bar", "barrier"}) && !instruction->has("warp"))
                found_.barriers.insert(module_.user_line(instruction->location));
            step(*instruction);
        }
    }

    void step(const Instruction& instruction) {
        const std::string& opcode = instruction.opcode;
        const std::vector<Operand>& operands = instruction.operands;
        if (opcode == "call") return call(operands);
        if (opcode == "brx") found_.branches |= inputs_of(operands[0]);
        if (operands.size() < 2 && opcode != "activemask") return;
        u32 sources = 0;
        for (std::size_t at = 1; at < operands.size(); ++at) sources |= inputs_of(operands[at]);
        if (instruction.is_any({"st", "red"}) && !instruction.has("param")) return store(instruction, sources);
        if (opcode == "atom") {
            found_.addresses |= inputs_of(operands[1]);
            join(found_.values, sources);
        }
        if (instruction.is_any({"ld", "ldu"}) && !instruction.has("param")) {
            if (reaches_memory(sources)) found_.addresses |= sources;
            sources = (sources & any_input) | ((sources & into_stack) != 0 ? stack_ : 0) |
                      (reaches_memory(sources) ? found_.values | into_memory | scattering_input : 0);
        }
        const bool divides = instruction.is_any({"div", "rem", "shr"}) || (opcode == "and" && !instruction.has("pred"));
        if (divides && (sources & any_input) != 0) sources |= scattering_input;
        if (instruction.is_any({"atom", "shfl", "vote", "match", "activemask", "bar", "barrier"}))
            sources |= other_input;
        assign(operands[0], sources);
        if (instruction.is_any({"mul", "mad"})) note_product(operands);
        if (opcode == "setp" && (sources & any_input) != 0) note_bound(operands.back(), sources);
        here_->makers[operands[0].name] = &instruction;
    }

    static bool reaches_memory(u32 address) { return (address & into_memory) != 0 || (address & into_stack) == 0; }

    void store(const Instruction& instruction, u32 value) {
        const u32 address = inputs_of(instruction.operands[0]);
        if ((address & into_stack) != 0) join(stack_, value | (address & any_input));
        if (!reaches_memory(address)) return;
        found_.addresses |= address;
        join(found_.values, value);
        if (instruction.opcode != "st") return;
        found_.store_addresses[module_.user_line(instruction.location)] |= address & (any_input | scattering_input);
        const Instruction* maker = maker_of(instruction.operands[1].name);
        const std::string made = maker != nullptr ? maker->opcode : "";
        const auto [known, added] = found_.stores.emplace(module_.user_line(instruction.location), made);
        if (!added && known->second != made) known->second.clear();
    }

    void call(const std::vector<Operand>& operands) {
        const std::size_t named = operands[0].kind == Operand::Kind::List ? 1 : 0;
        if (named >= operands.size()) return;
        const Function* callee = module_.find_function(operands[named].name);
        if (callee == nullptr) found_.addresses = found_.branches = any_input;  // through a pointer
        if (callee == nullptr || !callee->defined) return;
        FunctionInputs& of_callee = names_[callee];
        for (std::size_t at = 0; named + 1 < operands.size() && at < operands[named + 1].items.size(); ++at) {
            if (at >= callee->parameters.size()) break;
            const u32 inputs = inputs_of(operands[named + 1].items[at]);
            join(of_callee.inputs[callee->parameters[at].name], inputs);
        }
        if (named == 1 && !callee->results.empty()) assign(operands[0], of_callee.inputs[callee->results[0].name]);
    }

    /// The instruction that made a register's value, looking through copies.
    const Instruction* maker_of(const std::string& name) const {
        const Instruction* maker = nullptr;
        const std::string* next = &name;
        for (int copies = 0; copies < 8; ++copies) {
            const auto found = here_->makers.find(*next);
            if (found == here_->makers.end()) break;
            maker = found->second;
            if (!maker->is_any({"mov", "cvt"})) break;
            next = &maker->operands[1].name;
        }
        return maker;
    }

    void note_bound(const Operand& compared, u32 inputs) {
        const Instruction* maker = maker_of(compared.name);
        const Operand& bound = maker != nullptr && maker->opcode == "mov" ? maker->operands[1] : compared;
        if (bound.kind == Operand::Kind::Integer && bound.value > 0) found_.bounds[bound.value] |= inputs;
    }

    void note_product(const std::vector<Operand>& operands) {
        if (operands.size() < 3) return;
        std::set<std::string> factors;
        for (const Operand& operand : {operands[1], operands[2]}) {
            const Instruction* maker = maker_of(operand.name);
            if (maker != nullptr && maker->opcode == "mov") factors.insert(maker->operands[1].name);
        }
        for (int axis = 0; axis < 3; ++axis) {
            const char letter = static_cast<char>('x' + axis);
            if (factors.contains(std::string("%ctaid.") + letter) && factors.contains(std::string("%nctaid.") + letter))
                found_.block_index_times_grid = axis;
        }
    }

    const Module& module_;
    std::vector<const Function*> functions_;
    std::set<std::string> variables_;
    std::map<const Function*, FunctionInputs> names_;
    FunctionInputs* here_ = nullptr;
    std::unordered_map<std::string, u32> slots_;  ///< the arguments of the call in hand; each call declares its own
    u32 stack_ = 0;
    Dependence found_;
    bool changed_ = true;
};

}  // namespace

u32 varying_inputs(const LaunchShape& shape) {
    u32 inputs = other_input;
    for (int axis = 0; axis < 3; ++axis) {
        if (shape.block[axis] > 1) inputs |= thread_index_input(axis);
        if (shape.grid[axis] > 1) inputs |= block_index_input(axis);
    }
    return inputs;
}

const Dependence& dependence_of(const std::shared_ptr<const Program>& program, const std::string& entry) {
    static KernelCache<std::string, Dependence> cache;
    return cache.get(program, entry, [&] {
        return std::make_unique<Dependence>(
            DependenceAnalysis(program->module, *program->module.find_function(entry)).run());
    });
}

}  // namespace gridlens::ptx
