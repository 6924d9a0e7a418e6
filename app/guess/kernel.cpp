#include "app/guess/kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <ranges>

#include "app/guess/names.h"
#include "gpu/base/text.h"
#include "gpu/ptx/libraries.h"
#include "gpu/record/job.h"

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
        // Cooperative groups and CUB read all three axes to work out a rank.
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
        const bool library =
            (function->name.find("cooperative_groups") != std::string::npos || function->name.starts_with("_ZN3cub")) &&
            !function->is_kernel;
        for (const ptx::Statement& statement : function->body) {
            if (const auto* variable = std::get_if<ptx::Variable>(&statement)) variables.push_back(variable);
            const auto* instruction = std::get_if<ptx::Instruction>(&statement);
            if (instruction == nullptr) continue;
            kernel.warp_wide |= instruction->opcode == "shfl" || instruction->opcode == "vote";
            const auto file = module.files.find(instruction->location.file);
            const bool theirs =
                file != module.files.end() && (file->second.find("cooperative_groups") != std::string::npos ||
                                               file->second.find("/cub/") != std::string::npos);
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
            // The size of CUB's working memory is no hint at the block's.
            const bool is_cubs = source->second.type.name == ptx::temp_storage_type;
            kernel.shared.push_back(is_cubs ? std::vector<u64>{1} : source->second.extents);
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
        const bool scales_row = (near(at - 1) == "*" && near(at - 4) == "threadIdx" && near(at - 2) == "y") ||
                                (near(at + 1) == "*" && near(at + 2) == "threadIdx" && near(at + 4) == "y");
        if (scales_block || scales_row) found.insert(literal(name));
        // CUB's classes for a block take its size second, and work with no other: BlockReduce<float, 128>.
        if (name.starts_with("Block") && near(at + 1) == "<" && near(at - 2) == "cub") {
            const std::string size(near(source::find_outside(text, ",", at + 2) + 1));
            const i64 threads = constants.contains(size) ? constants.at(size) : literal(size);
            if (threads > 0 && threads < kernel.most_threads) kernel.most_threads = static_cast<u32>(threads);
        }
        kernel.largest_number = std::max(kernel.largest_number, literal(name));
    }
    for (const std::string& argument : template_arguments_of(kernel.name)) found.insert(literal(argument));
    std::ranges::copy_if(found, std::back_inserter(kernel.constants), [](i64 value) { return value > 1; });
    if (!kernel.constants.empty()) kernel.largest_number = std::max(kernel.largest_number, kernel.constants[0]);
}

/// The constants of one instance of a template: its arguments, and what follows from them.
scene::Values instance_constants(const std::string& instance, const Definition& definition, scene::Values constants) {
    const std::vector<std::string> arguments = template_arguments_of(instance);
    const std::vector<source::Tokens> parameters = source::split_outside(definition.template_parameters, ",");
    for (std::size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i) {
        if (const auto value = whole_number(arguments[i])) constants[template_parameter_name(parameters[i])] = *value;
    }
    return constants_in(source::text_of(definition.tokens), std::move(constants));
}

void read_divisors(KernelFacts& kernel, source::Tokens text, const scene::Values& constants) {
    const auto is_integer = [&](std::string_view name) { return std::ranges::count(kernel.integers, name) > 0; };
    kernel.multiples = kernel.host.multiples;
    for (const source::Tokens condition : assertions_in(text)) {
        for (const auto& [dividend, divisor] : divisibilities_in(condition)) {
            const i64 step = constant_value(divisor, constants).value_or(0);
            if (dividend.size() != 1 || !is_integer(dividend[0].text) || step < 2 || step > largest_multiple) continue;
            i64& multiple = kernel.multiples.try_emplace(std::string(dividend[0].text), 1).first->second;
            multiple = std::lcm(multiple, step);
        }
    }
    for (std::size_t at = 0; at + 1 < text.size(); ++at) {
        const std::string name(text[at].text);
        if (text[at + 1].text == "%" && is_integer(name) && !kernel.multiples.contains(name))
            kernel.remainders.insert(name);
    }
}

/// `tokens` are the whole file's, since such a cast is often in a macro or in a device function.
void read_vector_width(KernelFacts& kernel, source::Tokens tokens) {
    i64 bytes = 0;
    for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
        if (tokens[at + 1].text != "*" || !source::is_one_of(tokens[at + 2].text, {")", ">"})) continue;
        const std::string_view type = tokens[at].text;
        const i64 size = source::is_one_of(type, {"float4", "int4", "uint4", "double2"}) ? 16
                         : source::is_one_of(type, {"float2", "int2", "uint2"})          ? 8
                         : source::is_one_of(type, {"half2", "__half2", "uchar4"})       ? 4
                                                                                         : 0;
        bytes = std::max(bytes, size);
    }
    for (const PointerParameter& pointer : kernel.pointers) {
        if (pointer.type.bytes > 0) kernel.vector_width = std::max(kernel.vector_width, bytes / pointer.type.bytes);
    }
}

/// Asks the one rule for refused launches how far the block and the shared memory may go.
void read_limits(KernelFacts& kernel, const ptx::Program& program, const std::string& entry) {
    const auto refusal = [&](u32 threads, u64 bytes) {
        return refusal_of({entry, {.block = {threads}, .shared_bytes = bytes}}, program);
    };
    if (const auto always = refusal(1, 0)) {
        kernel.obstacle = "a GPU refuses any launch of it. " + always->reason;
        return;
    }
    const auto last_allowed = [](u32 most, const auto& allowed) {
        const auto values = std::views::iota(1U, most + 1);
        return static_cast<u32>(std::ranges::partition_point(values, allowed) - values.begin());
    };
    kernel.most_threads = last_allowed(kernel.most_threads, [&](u32 threads) { return !refusal(threads, 0); });
    if (kernel.dynamic_element != 0)
        kernel.most_dynamic_bytes = last_allowed(1U << 20, [&](u32 bytes) { return !refusal(1, bytes); });
}

/// An integer that the host works out from the others is passed as that formula, and gets no slider.
void read_host_launch(KernelFacts& kernel, const std::string& instance, std::string_view code) {
    std::vector<std::string> integers = kernel.arguments;
    for (std::string& name : integers) {
        if (std::ranges::count(kernel.integers, name) == 0) name.clear();
    }
    kernel.host = host_launch_of(instance, integers, code);
    for (const auto& [name, formula] : kernel.host.derived) {
        std::ranges::replace(kernel.arguments, name, formula);
        std::erase(kernel.integers, name);
        std::erase_if(kernel.unused, [&](const std::string& other) { return source::has_name(formula, other); });
    }
}

}  // namespace

bool KernelFacts::reads_its_size() const {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) { return !thread[axis] || block_size[axis]; });
}

std::vector<KernelFacts> kernels_of(const ptx::Program& program, std::string_view code) {
    const std::vector<source::Token> tokens = source::code_tokens(code);
    const std::vector<Definition> definitions = definitions_in(tokens);
    const scene::Values constants = constants_in(code);
    std::multimap<u32, KernelFacts> by_line;
    for (const ptx::Function& function : program.module.functions) {
        const auto found = program.debug.functions.find(function.name);
        if (!function.is_kernel || found == program.debug.functions.end()) continue;
        const ptx::SourceFunction& source = found->second;
        const auto same_name = [&](const auto& other) { return other.second.name == source.name; };
        const bool overloaded = std::ranges::count_if(program.debug.functions, same_name) > 1;
        KernelFacts kernel = {.name = overloaded ? function.name : source.name};
        Definition own;
        for (const Definition& definition : definitions) {
            const bool nearer = own.tokens.empty() || definition.tokens[0].line <= source.line;
            if (definition.name == bare_name(source.name) && nearer) own = definition;
        }
        const source::Tokens text = own.tokens;
        read_parameters(kernel, std::span(source.variables).first(function.parameters.size()), text);
        read_instructions(kernel, program, function);
        read_constants(kernel, text, constants);
        read_vector_width(kernel, source::all_tokens(code));
        read_limits(kernel, program, function.name);
        read_host_launch(kernel, source.name, code);
        read_divisors(kernel, text, instance_constants(source.name, own, constants));
        by_line.emplace(source.line, std::move(kernel));
    }
    std::vector<KernelFacts> kernels;
    for (auto& entry : by_line) kernels.push_back(std::move(entry.second));
    return kernels;
}

}  // namespace gridlens::guess
