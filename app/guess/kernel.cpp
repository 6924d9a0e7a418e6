#include "app/guess/kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "app/guess/names.h"
#include "gpu/base/text.h"

namespace gridlens::guess {
namespace {

/// A C name that is not yet in `taken`, which it joins.
std::string fresh_name(std::string wish, std::set<std::string>& taken) {
    std::erase_if(wish, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    if (wish.empty() || std::isdigit(static_cast<unsigned char>(wish[0])) != 0) wish.insert(0, "arg");
    while (!taken.insert(wish).second) wish += '_';
    return wish;
}

bool holds_pointer(const ValueType& type) {
    return std::ranges::count(type.scalars, ScalarKind::Pointer, &Scalar::kind) > 0;
}

void read_parameters(KernelFacts& kernel, std::span<const ptx::SourceVariable> parameters, source::Tokens text) {
    std::set<std::string> taken = {"bx", "by", "bz", "gx", "gy", "gz", "min", "max"};
    for (const ptx::SourceVariable& parameter : parameters) {
        kernel.parameters.push_back(fmt::format(
            "{} {}", parameter.pointee ? parameter.pointee->name + '*' : parameter.type.name, parameter.name));
        const bool unused = std::ranges::count(text, parameter.name, &source::Token::text) == 1;
        if (holds_pointer(parameter.pointee.value_or(parameter.type))) {
            kernel.obstacle = fmt::format("its parameter {} {} pointers, which only a whole program can set up",
                                          parameter.name, parameter.pointee ? "points to" : "holds");
        }
        if (parameter.pointee) {
            kernel.arguments.push_back(fresh_name(parameter.name, taken));
            kernel.pointers.push_back({kernel.arguments.back(), *parameter.pointee, parameter.pointee_extents});
            if (unused) kernel.unused.insert(kernel.arguments.back());
            continue;
        }
        std::vector<std::string> members;
        for (const Scalar& scalar : parameter.type.scalars) {
            const std::string name = scalar.path.size() > 2 && !scalar.path.ends_with(']')
                                         ? scalar.path.substr(scalar.path.rfind('.') + 1)
                                         : parameter.name + scalar.path;
            if (scalar.kind == ScalarKind::Float) {
                members.push_back(real_value_for(name));
            } else if (scalar.bytes < 4 || parameter.name.empty() || parameter.type.scalars.size() > 8) {
                members.emplace_back("1");
            } else {
                members.push_back(kernel.integers.emplace_back(fresh_name(name, taken)));
                if (unused) kernel.unused.insert(members.back());
            }
        }
        kernel.arguments.push_back(parameter.type.is_scalar() ? members[0]
                                                              : fmt::format("{{{}}}", fmt::join(members, ", ")));
    }
}

void note_operand(KernelFacts& kernel, const ptx::Operand& operand, bool users_line, std::set<std::string>& names) {
    for (const ptx::Operand& item : operand.items) note_operand(kernel, item, users_line, names);
    const std::string& name = operand.name;
    if (!name.starts_with('%')) names.insert(name);
    for (const auto& [prefix, flags] : {std::pair("%tid.", &kernel.thread),
                                        {"%ctaid.", &kernel.block},
                                        {"%ntid.", &kernel.block_size},
                                        {"%nctaid.", &kernel.grid_size}}) {
        // Cooperative groups read all three axes to work out a rank.
        if (name.starts_with(prefix) && (users_line || name.back() == 'x')) flags->at(name.back() - 'x') = true;
    }
}

void read_instructions(KernelFacts& kernel, const ptx::Program& program, const ptx::Function& entry) {
    const ptx::Module& module = program.module;
    std::set<std::string> names;
    std::vector<const ptx::Variable*> variables;
    variables.reserve(module.variables.size());
    for (const ptx::Variable& variable : module.variables) variables.push_back(&variable);
    for (const ptx::Function* function : ptx::reachable_functions(module, entry)) {
        const bool library = function->name.find("cooperative_groups") != std::string::npos && !function->is_kernel;
        for (const ptx::Statement& statement : function->body) {
            if (const auto* variable = std::get_if<ptx::Variable>(&statement)) variables.push_back(variable);
            const auto* instruction = std::get_if<ptx::Instruction>(&statement);
            if (instruction == nullptr) continue;
            kernel.warp_wide |= instruction->opcode == "shfl" || instruction->opcode == "vote";
            const auto file = module.files.find(instruction->location.file);
            const bool theirs =
                file != module.files.end() && file->second.find("cooperative_groups") != std::string::npos;
            for (const ptx::Operand& operand : instruction->operands)
                note_operand(kernel, operand, !library && !theirs, names);
        }
    }
    for (const ptx::Variable* variable : variables) {
        if (variable->space != ptx::Space::Shared || !names.contains(variable->name)) continue;
        const auto source = program.debug.statics.find(variable->name);
        const bool known = source != program.debug.statics.end();
        if (variable->linkage == "extern") {
            kernel.dynamic_element = known ? std::max(source->second.type.bytes, 1U) : 1;
        } else if (known && !source->second.extents.empty()) {
            kernel.shared.push_back(source->second.extents);
        }
    }
}

void read_constants(KernelFacts& kernel, source::Tokens text, const scene::Values& constants) {
    std::set<i64, std::greater<>> found;
    const auto literal = [](std::string_view digits) {
        i64 value = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), value);
        return value;
    };
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto near = [&](std::size_t place) { return source::text_at(text, place); };
        const std::string name(text[at].text);
        const bool parameter = std::ranges::count(kernel.integers, name) > 0;
        if (constants.contains(name) && !parameter && near(at - 1) != ".") found.insert(constants.at(name));
        const bool scales_block =
            (near(at - 1) == "*" && near(at - 4) == "blockIdx") || (near(at + 1) == "*" && near(at + 2) == "blockIdx");
        if (scales_block) found.insert(literal(name));
        kernel.largest_number = std::max(kernel.largest_number, literal(name));
    }
    for (const std::string& argument : split(kernel.name.substr(kernel.name.find('<') + 1), ','))
        found.insert(literal(trimmed(argument)));
    std::ranges::copy_if(found, std::back_inserter(kernel.constants), [](i64 value) { return value > 1; });
    if (!kernel.constants.empty()) kernel.largest_number = std::max(kernel.largest_number, kernel.constants[0]);
}

}  // namespace

std::string bare_name(std::string_view kernel) {
    kernel = kernel.substr(0, kernel.find('<'));
    return std::string(trimmed(kernel.substr(kernel.rfind(':') + 1)));
}

std::vector<KernelFacts> kernels_of(const ptx::Program& program, std::string_view code) {
    const std::vector<source::Token> tokens = source::code_tokens(code);
    const std::vector<Definition> definitions = definitions_in(tokens);
    const scene::Values constants = constants_in(code, false), variables = constants_in(code, true);
    std::multimap<u32, KernelFacts> by_line;
    for (const ptx::Function& function : program.module.functions) {
        const auto found = program.debug.functions.find(function.name);
        if (!function.is_kernel || found == program.debug.functions.end()) continue;
        const ptx::SourceFunction& source = found->second;
        const auto same_name = [&](const auto& other) { return other.second.name == source.name; };
        const bool overloaded = std::ranges::count_if(program.debug.functions, same_name) > 1;
        KernelFacts kernel = {.name = overloaded ? function.name : source.name};
        source::Tokens text;
        for (const Definition& definition : definitions) {
            if (definition.name == bare_name(source.name) && (text.empty() || definition.tokens[0].line <= source.line))
                text = definition.tokens;
        }
        read_parameters(kernel, std::span(source.variables).first(function.parameters.size()), text);
        read_instructions(kernel, program, function);
        read_constants(kernel, text, constants);
        kernel.hint = hint_for(bare_name(source.name), tokens, variables);
        by_line.emplace(source.line, std::move(kernel));
    }
    std::vector<KernelFacts> kernels;
    for (auto& entry : by_line) kernels.push_back(std::move(entry.second));
    return kernels;
}

}  // namespace gridlens::guess
