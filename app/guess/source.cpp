#include "app/guess/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "app/guess/names.h"
#include "gpu/base/error.h"
#include "gpu/source/directives.h"

namespace gridlens::guess {
namespace {

using source::is_one_of;
using source::Token;
using source::Tokens;

std::string spelled(Tokens tokens) {
    return fmt::to_string(fmt::join(tokens | std::views::transform(&Token::text), " "));
}

std::optional<i64> value_of(Tokens tokens, const scene::Values& constants) {
    try {
        return scene::evaluate_integer(scene::parse_expression(spelled(tokens), ""), constants);
    } catch (const BadInput&) {
        return std::nullopt;  // it is more than arithmetic on constants
    }
}

/// The size given by "256", "dim3(16, 16)", or the name of a dim3 that `all` declares.
std::optional<Dim3> size_of(Tokens tokens, Tokens all, const scene::Values& constants) {
    for (std::size_t at = 1; tokens.size() == 1 && at + 2 < all.size(); ++at) {
        if (all[at].text != tokens[0].text || !is_one_of(all[at - 1].text, {"dim3", ","})) continue;
        const std::size_t open = at + (all[at + 1].text != "=" ? 1 : all[at + 2].text == "dim3" ? 3 : 2);
        if (open < all.size() && is_one_of(all[open].text, {"(", "{"}))
            tokens = all.subspan(open - 1, source::past(all, open) - open + 1);
    }
    const bool listed = tokens.size() > 3 && is_one_of(tokens[1].text, {"(", "{"}) && !value_of(tokens, constants);
    const std::vector<Tokens> parts = source::split_outside(listed ? source::inside(tokens, 1) : tokens, ",");
    if (parts.empty() || parts.size() > 3) return std::nullopt;
    Dim3 size;
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
        const i64 value = value_of(parts[axis], constants).value_or(0);
        if (value < 1 || value > 65535) return std::nullopt;
        size[static_cast<int>(axis)] = static_cast<u32>(value);
    }
    return size;
}

}  // namespace

std::vector<Definition> definitions_in(Tokens tokens) {
    std::vector<Definition> found;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at].text != "__global__") continue;
        std::size_t open = source::find_outside(tokens, "(", at);
        while (open < tokens.size() && tokens[open - 1].text == "__launch_bounds__")
            open = source::find_outside(tokens, "(", source::past(tokens, open));
        const std::size_t body = source::past(tokens, open);
        if (body >= tokens.size() || tokens[body].text != "{" || tokens[open - 1].kind != Token::Kind::Name) continue;
        Definition& kernel = found.emplace_back(Definition{
            std::string(tokens[open - 1].text), {}, tokens.subspan(open - 1, source::past(tokens, body) - open + 1)});
        std::size_t start = at, close = at;
        while (start > 0 && !is_one_of(tokens[start].text, {"template", ";", "}"})) --start;
        while (close > start && tokens[close].text != ">") --close;
        if (tokens[start].text == "template" && close > start + 2)
            kernel.template_parameters = tokens.subspan(start + 2, close - start - 2);
    }
    return found;
}

scene::Values constants_in(std::string_view code, bool variables_too) {
    std::vector<std::vector<Token>> meanings;  // a name, and then its value
    for (const source::Directive& directive : source::directives_in(code)) {
        const Tokens words = directive.operands();
        if (directive.word() == "define" && words.size() > 1) meanings.emplace_back(words.begin(), words.end());
    }
    const std::vector<Token> tokens = source::code_tokens(code);
    bool constant = false;  // the statement so far says so
    for (std::size_t at = 1; at + 2 < tokens.size(); ++at) {
        const std::string_view last = tokens[at - 1].text;
        constant = is_one_of(last, {"const", "constexpr", "enum"}) || (constant && !is_one_of(last, {";", ")"}));
        if (!constant && !variables_too) continue;
        if (tokens[at + 1].text != "=" || !is_one_of(last, {"int", "unsigned", "size_t", ",", "{"})) continue;
        std::vector<Token>& meaning = meanings.emplace_back(1, tokens[at]);
        for (std::size_t i = at + 2; i < tokens.size() && !is_one_of(tokens[i].text, {",", ";", "}"}); ++i)
            meaning.push_back(tokens[i]);
    }
    scene::Values constants;
    for (int pass = 0; pass < 2; ++pass) {  // a macro may use a constant
        for (const std::vector<Token>& meaning : meanings) {
            if (const auto value = value_of(Tokens(meaning).subspan(1), constants))
                constants.try_emplace(std::string(meaning[0].text), *value);
        }
    }
    return constants;
}

LaunchHint hint_for(std::string_view kernel, Tokens tokens, const scene::Values& constants) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at].text != kernel) continue;
        const std::size_t open = source::past_template(tokens, at + 1);
        if (open + 2 >= tokens.size() || tokens[open].text != "<<" || tokens[open + 1].text != "<") continue;
        const auto sizes =
            source::split_outside(tokens.first(source::find_outside(tokens, ">>", open)).subspan(open + 2), ",");
        if (sizes.size() < 2) continue;
        return {size_of(sizes[0], tokens, constants), size_of(sizes[1], tokens, constants),
                open > at + 2 ? spelled(tokens.subspan(at + 2, open - at - 3)) : ""};
    }
    return {};
}

std::vector<std::string> instances_of(const Definition& kernel, const LaunchHint& hint, Tokens tokens) {
    std::vector<std::string> types = {"float", "int"}, instances;
    for (std::size_t at = 0; at + 2 < tokens.size() && types.size() < 3; ++at) {
        if (tokens[at].text == "struct" && tokens[at + 2].text == "{") types.emplace_back(tokens[at + 1].text);
    }
    if (!hint.template_arguments.empty())
        instances.push_back(fmt::format("{}<{}>", kernel.name, hint.template_arguments));
    const bool flat = std::ranges::count(kernel.tokens, "y", &Token::text) == 0;
    for (const std::string& type : types) {
        std::vector<std::string> arguments;
        for (const Tokens parameter : source::split_outside(kernel.template_parameters, ",")) {
            if (parameter.empty() || source::find_outside(parameter, "=") < parameter.size()) break;
            const std::string_view name = parameter.back().text;
            const i64 size = !flat ? 8 : has_part(name, {"block", "threads", "size"}) ? 64 : 4;
            arguments.push_back(is_one_of(parameter[0].text, {"class", "typename"}) ? type
                                : parameter[0].text == "bool" ? "true"
                                                              : std::to_string(small_value_for(name).value_or(size)));
        }
        const std::string instance = fmt::format("{}<{}>", kernel.name, fmt::join(arguments, ", "));
        if (std::ranges::count(instances, instance) == 0) instances.push_back(instance);
    }
    return instances;
}

}  // namespace gridlens::guess
