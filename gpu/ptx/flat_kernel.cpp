#include "gpu/ptx/flat_kernel.h"

#include <algorithm>

#include "gpu/ptx/grid_sync.h"

namespace gridlens::ptx {
namespace {

constexpr std::size_t most_flat_steps = 100'000;
constexpr u32 thread_end = ~0U;

FlatValue::Kind kind_of_special(std::string_view name) {
    using enum FlatValue::Kind;
    const auto starts_with_any = [name](std::initializer_list<std::string_view> starts) {
        return std::ranges::any_of(starts, [name](std::string_view start) { return name.starts_with(start); });
    };
    if (starts_with_any({"%tid", "%lane", "%warpid"})) return ThreadIndex;
    if (starts_with_any({"%ctaid", "%smid"})) return BlockIndex;
    if (starts_with_any({"%clock", "%globaltimer"})) return Clock;
    return starts_with_any({"%ntid", "%nctaid", "WARP_SZ"}) ? Uniform : Register;
}

Effect effect_of(const Instruction& instruction) {
    static const std::map<std::string_view, Effect> effects = {
        {"mov", Effect::Copy},         {"cvta", Effect::Copy},
        {"ld", Effect::Load},          {"ldu", Effect::Load},
        {"st", Effect::Store},         {"atom", Effect::Atomic},
        {"red", Effect::Atomic},       {"membar", Effect::Fence},
        {"fence", Effect::Fence},      {"bar", Effect::Barrier},
        {"barrier", Effect::Barrier},  {"shfl", Effect::Collective},
        {"vote", Effect::Collective},  {"match", Effect::Collective},
        {"redux", Effect::Collective}, {"activemask", Effect::Collective},
        {"cp", Effect::Unknown}};
    if (instruction.has("param")) return Effect::Copy;
    const auto found = effects.find(instruction.opcode);
    if (found == effects.end()) return Effect::Calculate;
    return found->second == Effect::Barrier && instruction.has("warp") ? Effect::Collective : found->second;
}

bool has_result(const Instruction& instruction) {
    if (instruction.opcode == "st") return instruction.has("param");
    if (instruction.is_any({"bar", "barrier"})) return instruction.has("red");
    return !instruction.is_any({"red", "membar", "fence", "nanosleep", "prefetch", "prefetchu", "cp"});
}

class Flattener {
public:
    Flattener(const Module& module, const Function& kernel) : module_(module), kernel_(kernel) {
        for (const Variable& variable : module.variables) declare_array(variable, globals_);
    }

    FlatKernel run() {
        InlinedCall body = {&kernel_};
        add_body(body);
        for (FlatStep& step : flat_.steps) std::ranges::replace(step.targets, thread_end, next_step());
        return std::move(flat_);
    }

private:
    using NameTable = std::map<std::string, u32, std::less<>>;

    struct NameScope {
        u32 parent = 0;
        NameTable values, labels;
    };
    struct Jump {
        u32 step = 0, scope = 0;
        std::string label;
    };
    /// One inlined call of a function.
    struct InlinedCall {
        const Function* function = nullptr;
        const InlinedCall* caller = nullptr;
        u32 call_line = 0;
        std::vector<NameScope> scopes = {{}};
        u32 scope = 0;
        std::vector<Jump> jumps;
        std::vector<u32> returns;
        std::map<std::string, std::vector<std::string>> branch_lists;
    };

    u32 next_step() const { return static_cast<u32>(flat_.steps.size()); }

    u32 add_value(FlatValue value = {}) {
        flat_.values.push_back(value);
        return static_cast<u32>(flat_.values.size() - 1);
    }

    u32 global_value(const std::string& name, FlatValue value) {
        const auto found = globals_.find(name);
        return found != globals_.end() ? found->second : globals_[name] = add_value(value);
    }

    void declare_array(const Variable& variable, NameTable& names) {
        const FlatValue pointer = {FlatValue::Kind::Pointer, variable.space};
        // All arrays in dynamic shared memory start at one address.
        const bool dynamic = variable.space == Space::Shared && variable.linkage == "extern";
        names[variable.name] = dynamic ? global_value("dynamic shared", pointer) : add_value(pointer);
    }

    u32 value_named(const std::string& name, InlinedCall& body) {
        for (u32 scope = body.scope;; scope = body.scopes[scope].parent) {
            const NameTable& values = body.scopes[scope].values;
            if (const auto found = values.find(name); found != values.end()) return found->second;
            if (scope == 0) break;
        }
        const FlatValue::Kind kind = kind_of_special(name);
        if (kind != FlatValue::Kind::Register || globals_.contains(name)) return global_value(name, {kind});
        return body.scopes[0].values[name] = add_value();
    }

    void add_values(const Operand& operand, InlinedCall& body, std::vector<u32>& values) {
        for (const Operand& item : operand.items) add_values(item, body, values);
        if (!operand.items.empty() || operand.kind == Operand::Kind::List || operand.name == "_") return;
        values.push_back(operand.name.empty() ? global_value(std::to_string(operand.value),
                                                             {.kind = FlatValue::Kind::Number, .number = operand.value})
                                              : value_named(operand.name, body));
    }

    /// Each field of a kernel's parameter is a value of its own, and one of 64 bits may be a pointer.
    std::optional<u32> argument_loaded_by(const Instruction& instruction) {
        if (instruction.opcode != "ld" || !instruction.has("param") || instruction.operands.size() != 2)
            return std::nullopt;
        const Operand& address = instruction.operands[1];
        if (std::ranges::count(kernel_.parameters, address.name, &Variable::name) == 0) return std::nullopt;
        const bool wide = instruction.has_any({"u64", "b64"});
        return global_value(address.name + '+' + std::to_string(address.value),
                            {wide ? FlatValue::Kind::Pointer : FlatValue::Kind::Uniform});
    }

    void add_operands(FlatStep& step, InlinedCall& body) {
        const Instruction& instruction = *step.instruction;
        for (std::size_t at = 0; at < instruction.operands.size(); ++at) {
            const Operand& operand = instruction.operands[at];
            if (operand.kind == Operand::Kind::Address && step.is_access()) {
                step.address = value_named(operand.name, body);
                step.offset = operand.value;
            } else {
                add_values(operand, body, at == 0 && has_result(instruction) ? step.results : step.sources);
            }
        }
        if (const auto argument = argument_loaded_by(instruction)) step.sources = {*argument};
        if (step.effect == Effect::Copy && (step.sources.size() != 1 || step.results.size() != 1))
            step.effect = Effect::Calculate;
        if (instruction.is_any({"addc", "subc", "madc"})) step.sources.push_back(value_named("carry", body));
        if (instruction.has("cc")) step.results.push_back(value_named("carry", body));
    }

    void add_branch(FlatStep step, InlinedCall& body) {
        const Instruction& instruction = *step.instruction;
        step.effect = Effect::Branch;
        if (instruction.opcode == "bra" && !instruction.operands.empty()) {
            body.jumps.push_back({next_step(), body.scope, instruction.operands[0].name});
        } else if (instruction.opcode == "brx" && instruction.operands.size() == 2) {
            add_values(instruction.operands[0], body, step.sources);
            for (const std::string& label : body.branch_lists[instruction.operands[1].name])
                body.jumps.push_back({next_step(), body.scope, label});
        } else if (instruction.opcode == "ret") {
            body.returns.push_back(next_step());
        } else {
            step.targets = {thread_end};
        }
        flat_.steps.push_back(std::move(step));
    }

    void add_call(FlatStep step, InlinedCall& body) {
        const std::vector<Operand>& operands = step.instruction->operands;
        const std::size_t named = operands[0].kind == Operand::Kind::List && operands.size() > 1 ? 1 : 0;
        if (named == 1) add_values(operands[0], body, step.results);
        if (named + 1 < operands.size()) add_values(operands[named + 1], body, step.sources);
        const Function* const callee = module_.find_function(operands[named].name);
        if (callee != nullptr && callee->name == "__assertfail") return add_branch(std::move(step), body);
        bool inlines = callee != nullptr && callee->defined && step.guard == no_value &&
                       next_step() < most_flat_steps && callee->parameters.size() == step.sources.size() &&
                       callee->results.size() == step.results.size();
        for (const InlinedCall* above = &body; above != nullptr; above = above->caller)
            inlines &= above->function != callee;
        if (!inlines) {
            step.effect = callee != nullptr && callee->name == "vprintf" ? Effect::Print : Effect::Unknown;
            if (callee == nullptr) add_values(operands[named], body, step.sources);
            flat_.steps.push_back(std::move(step));
            return;
        }
        InlinedCall inner = {callee, &body, step.line};
        NameTable& names = inner.scopes[0].values;
        for (std::size_t at = 0; at < step.sources.size(); ++at) names[callee->parameters[at].name] = step.sources[at];
        for (std::size_t at = 0; at < step.results.size(); ++at) names[callee->results[at].name] = step.results[at];
        add_body(inner);
    }

    void add_instruction(const Instruction& instruction, u32 line, InlinedCall& body) {
        FlatStep step = {&instruction, effect_of(instruction), line};
        if (instruction.guard) step.guard = value_named(instruction.guard->name, body);
        if (instruction.is_any({"bra", "brx", "ret", "exit", "trap", "brkpt"}))
            return add_branch(std::move(step), body);
        if (instruction.opcode == "call" && !instruction.operands.empty()) return add_call(std::move(step), body);
        if (grid_sync_part(module_, instruction) != GridSyncPart::None) {
            // The simulator runs these as a barrier, so they neither poll nor hand anything on.
            step.effect = Effect::Calculate;
            add_values(instruction.operands[0], body, step.results);
        } else {
            add_operands(step, body);
        }
        if (step.is_access() && step.address == no_value) step.effect = Effect::Unknown;
        flat_.steps.push_back(std::move(step));
    }

    void add_body(InlinedCall& body) {
        u32 line = body.call_line;
        for (const Statement& statement : body.function->body) {
            NameScope& scope = body.scopes[body.scope];
            if (const auto* instruction = std::get_if<Instruction>(&statement)) {
                if (const u32 own = module_.user_line(instruction->location); own != 0) line = own;
                add_instruction(*instruction, line, body);
            } else if (const auto* label = std::get_if<Label>(&statement)) {
                scope.labels[label->name] = next_step();
            } else if (const auto* variable = std::get_if<Variable>(&statement)) {
                const bool in_memory = variable->space != Space::Register && variable->space != Space::Param;
                if (in_memory) declare_array(*variable, scope.values);
                if (!in_memory) scope.values[variable->name] = add_value();
            } else if (const auto* directive = std::get_if<Directive>(&statement)) {
                if (const auto list = directive->branch_list()) body.branch_lists[list->first] = list->second;
            } else if (std::holds_alternative<OpenScope>(statement)) {
                body.scopes.push_back({body.scope});
                body.scope = static_cast<u32>(body.scopes.size() - 1);
            } else {
                body.scope = scope.parent;
            }
        }
        for (const u32 step : body.returns) flat_.steps[step].targets = {next_step()};
        for (const Jump& jump : body.jumps) {
            u32 scope = jump.scope;
            while (scope != 0 && !body.scopes[scope].labels.contains(jump.label)) scope = body.scopes[scope].parent;
            const NameTable& labels = body.scopes[scope].labels;
            flat_.steps[jump.step].targets.push_back(labels.contains(jump.label) ? labels.at(jump.label) : thread_end);
        }
    }

    const Module& module_;
    const Function& kernel_;
    NameTable globals_;
    FlatKernel flat_;
};

}  // namespace

FlatKernel flatten(const Module& module, const Function& kernel) { return Flattener(module, kernel).run(); }

bool is_plain_access(const Instruction& instruction) {
    return !instruction.is_any({"atom", "red"}) && !instruction.has_any({"volatile", "relaxed", "acquire", "release"});
}

bool has_block_scope(const Instruction& instruction) { return instruction.has("cta"); }

}  // namespace gridlens::ptx
