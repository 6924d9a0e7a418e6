#include "app/guess/templates.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "app/guess/host_launch.h"
#include "app/guess/launch.h"
#include "app/guess/names.h"
#include "gpu/base/text.h"
#include "gpu/source/compile_input.h"

namespace gridlens::guess {
namespace {

using source::is_one_of;
using source::Tokens;

/// What a whole-number parameter is for, to judge by its name.
enum class Role : u8 { Other, BlockTile, InnerTile, WarpTile, WarpSteps, ThreadTile, Threads };

Role role_of(const std::string& name) {
    std::string word = lowered(name);
    std::erase(word, '_');
    if (word.empty()) return Role::Other;
    if (has_part(word, {"threads"}) && !has_part(word, {"threadsize"})) return Role::Threads;
    if (word.starts_with('w') && word.ends_with("iter")) return Role::WarpSteps;
    const bool inner = word.back() == 'k' && !word.ends_with("block");
    if (word.size() < 2 || !(inner || is_one_of(word.substr(word.size() - 1), {"m", "n", "x", "y"})))
        return Role::Other;
    word.pop_back();
    if (word == "w" || word.starts_with("warp")) return Role::WarpTile;
    if (!inner && (is_one_of(word, {"t", "r"}) || word.starts_with("thread"))) return Role::ThreadTile;
    const bool tile = is_one_of(word, {"b", "t"}) || word.starts_with("block") || word.starts_with("tile");
    return !tile ? Role::Other : inner ? Role::InnerTile : Role::BlockTile;
}

/// Sizes at which a block has as many threads as its tile has threads' tiles, and loads its inputs in whole rounds.
struct TileSizes {
    i64 block, inner, thread, threads;
};

constexpr int scales = 3;

TileSizes tile_sizes(const std::multiset<Role>& roles, int scale) {
    using Row = std::array<TileSizes, scales>;
    constexpr Row plain = {{{8, 8, 1, 64}, {16, 16, 1, 256}, {32, 32, 1, 1024}}};
    constexpr Row columns = {{{16, 4, 4, 64}, {32, 8, 4, 256}, {64, 8, 8, 512}}};
    constexpr Row squares = {{{32, 8, 4, 64}, {64, 16, 4, 256}, {128, 8, 8, 256}}};
    constexpr Row warps = {{{64, 16, 4, 128}, {128, 16, 8, 128}, {128, 8, 8, 128}}};
    const std::size_t thread_sides = roles.count(Role::ThreadTile);
    return (roles.contains(Role::WarpTile) ? warps
            : thread_sides > 1             ? squares
            : thread_sides == 1            ? columns
                                           : plain)
        .at(scale);
}

i64 usual_value(const std::string& name, const TileSizes& sizes, bool flat, int scale) {
    switch (role_of(name)) {
        case Role::BlockTile: return flat && has_part(name, {"dim", "size"}) ? sizes.threads : sizes.block;
        case Role::InnerTile: return sizes.inner;
        case Role::WarpTile: return sizes.block / 2;
        case Role::WarpSteps: return 2;
        case Role::ThreadTile: return sizes.thread;
        case Role::Threads: return sizes.threads;
        case Role::Other: break;
    }
    if (has_part(name, {"warp"}) && has_part(name, {"size"})) return warp_size;
    if (has_part(name, {"stage"})) return 2;
    const bool counts_threads = has_part(name, {"block", "size"});
    const i64 value = !flat ? 8 << scale : counts_threads ? 64 << (2 * scale) : scale == 0 ? 4 : 16 << scale;
    return small_value_for(name).value_or(value);
}

/// Changes one of `names` at a time, by as little as it takes, until the assertions that are only about constants hold.
void satisfy_assertions(scene::Values& values, const std::vector<std::string>& names, const Definition& kernel,
                        const scene::Values& constants) {
    const std::vector<Tokens> conditions = assertions_in(kernel.tokens);
    const auto failures = [&](scene::Values known) {
        known.insert(constants.begin(), constants.end());
        known = constants_in(source::text_of(kernel.tokens), std::move(known));
        return std::ranges::count_if(conditions, [&](Tokens holds) { return constant_value(holds, known) == 0; });
    };
    std::set<i64> choices = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024};
    for (const Tokens condition : conditions) {
        for (const source::Token& token : condition)
            choices.insert(std::max<i64>(constant_value({&token, 1}, constants).value_or(1), 1));
    }
    for (auto left = conditions.empty() ? 0 : failures(values); left > 0;) {
        std::pair best(left, 0.0);
        const scene::Values before = values;
        for (const std::string& name : names) {
            for (const i64 choice : choices) {
                scene::Values tried = before;
                tried[name] = choice;
                const double ratio = static_cast<double>(choice) / static_cast<double>(before.at(name));
                if (const std::pair rank(failures(tried), std::abs(std::log(ratio))); rank < best)
                    std::tie(best, values) = std::pair(rank, tried);
            }
        }
        if (best.first == left) return;
        left = best.first;
    }
}

struct TemplateParameter {
    std::string name;
    bool is_type = false, is_bool = false;
    std::string given;  ///< by the file's own code
};

/// Those up to the first default argument that the file's own code leaves as it is.
std::vector<TemplateParameter> parameters_of(const Definition& kernel, std::string_view code) {
    const std::vector<std::string> given = host_template_arguments(kernel.name, code);
    std::vector<TemplateParameter> parameters;
    for (const Tokens tokens : source::split_outside(kernel.template_parameters, ",")) {
        const std::size_t i = parameters.size();
        if (tokens.empty() || (i >= given.size() && source::find_outside(tokens, "=") < tokens.size())) break;
        parameters.push_back({template_parameter_name(tokens), is_one_of(tokens[0].text, {"class", "typename"}),
                              source::mentions(tokens, {"bool"}), i < given.size() ? given[i] : ""});
    }
    return parameters;
}

scene::Values numbers_for(const Definition& kernel, std::span<const TemplateParameter> parameters,
                          const scene::Values& constants, int scale) {
    std::multiset<Role> roles;
    for (const TemplateParameter& parameter : parameters) roles.insert(role_of(parameter.name));
    const bool flat = !source::mentions(kernel.tokens, {"y"});
    scene::Values values;
    std::vector<std::string> open;
    for (const auto& [name, is_type, is_bool, given] : parameters) {
        if (is_type || is_bool) continue;
        values[name] = whole_number(given).value_or(usual_value(name, tile_sizes(roles, scale), flat, scale));
        if (!whole_number(given)) open.push_back(name);
    }
    satisfy_assertions(values, open, kernel, constants);
    return values;
}

/// The instances in one list differ in their types, and the lists differ in their numbers. The likeliest come first.
std::vector<std::vector<std::string>> instances_of(const Definition& kernel, std::string_view code) {
    const std::vector<source::Token> tokens = source::code_tokens(code);
    std::vector<std::string> types = {"", "float", "int"};  // the first stands for the words of the file's own code
    for (std::size_t at = 0; at + 2 < tokens.size() && types.size() < 4; ++at) {
        if (tokens[at].text == "struct" && tokens[at + 2].text == "{") types.emplace_back(tokens[at + 1].text);
    }
    const std::vector<TemplateParameter> parameters = parameters_of(kernel, code);
    const auto add_once = [](auto& list, auto item) {
        if (std::ranges::count(list, item) == 0) list.push_back(std::move(item));
    };
    std::vector<std::vector<std::string>> lists;
    for (int scale = 0; scale < scales; ++scale) {
        const scene::Values numbers = numbers_for(kernel, parameters, constants_in(code), scale);
        std::vector<std::string> instances;
        for (const std::string& type : types) {
            std::vector<std::string> arguments;
            for (const auto& [name, is_type, is_bool, given] : parameters) {
                const std::string usual = has_part(name, {"index", "idx"}) ? "int" : type.empty() ? "float" : type;
                // A name such as scalar_t or T belongs to the host function around the launch.
                const bool usable =
                    type.empty() ? !given.empty() && given != name : is_one_of(given, {"true", "false"});
                arguments.push_back(usable    ? given
                                    : is_type ? usual
                                    : is_bool ? "true"
                                              : std::to_string(numbers.at(name)));
            }
            add_once(instances, fmt::format("{}<{}>", kernel.name, fmt::join(arguments, ", ")));
        }
        add_once(lists, std::move(instances));
    }
    return lists;
}

/// How badly the best launch fits that instance. Only trial runs can show what a template assumes without saying so.
double misfit_of_instance(const std::shared_ptr<const ptx::Program>& program, const std::string& instance,
                          std::string_view code, Control& control) {
    for (const KernelFacts& kernel : kernels_of(*program, code)) {
        if (bare_name(kernel.name) != bare_name(instance) || !kernel.obstacle.empty()) continue;
        try {
            return least_misfit({program, kernel, control});
        } catch (const Unsupported&) {
            return 0;  // other numbers would not help
        }
    }
    return 100;
}

}  // namespace

std::string choose_instance(const Definition& kernel, std::string_view code, std::vector<std::string> stated,
                            const InstanceCompiler& compile, Control& control) {
    std::vector<std::string> tried;
    std::string first_error;
    std::shared_ptr<const ptx::Program> program;
    const auto compiles = [&](const std::string& instance) {
        try {
            tried.push_back(instance);
            program = compile(instance);
            return true;
        } catch (const source::CompileError& error) {
            if (first_error.empty()) first_error = error.what();
            return false;
        }
    };
    if (std::ranges::any_of(stated, compiles)) return tried.back();
    const std::vector<std::vector<std::string>> lists = instances_of(kernel, code);
    std::string best;
    double least = 0;
    for (const std::vector<std::string>& instances : lists) {
        if (std::ranges::none_of(instances, compiles)) continue;
        const double misfit = lists.size() == 1 ? 0 : misfit_of_instance(program, tried.back(), code, control);
        if (best.empty() || misfit + 1 < least) std::tie(least, best) = std::pair(misfit, tried.back());
        if (least <= 1) break;
    }
    if (!best.empty()) return best;
    throw source::CompileError(
        fmt::format("{}\nThe template {} was tried as {}. A line such as {}<TYPE><<<1, 32>>>(); says what it is for.",
                    first_error, kernel.name, fmt::join(tried, " and "), kernel.name));
}

}  // namespace gridlens::guess
