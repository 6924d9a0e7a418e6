#include "app/guess/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "app/guess/names.h"
#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/source/directives.h"

namespace gridlens::guess {
namespace {

using source::is_one_of;
using source::Token;
using source::Tokens;

std::string spelled(Tokens tokens) {
    return fmt::to_string(fmt::join(tokens | std::views::transform(&Token::text), " "));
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

scene::Values constants_in(std::string_view code, scene::Values known) {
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
        const bool whole =
            is_one_of(last, {"int", "uint", "unsigned", "long", "auto", ",", "{"}) || last.ends_with("_t");
        if (!constant || !whole || tokens[at + 1].text != "=") continue;
        std::vector<Token>& meaning = meanings.emplace_back(1, tokens[at]);
        for (std::size_t i = at + 2; i < tokens.size() && !is_one_of(tokens[i].text, {",", ";", "}"}); ++i)
            meaning.push_back(tokens[i]);
    }
    scene::Values constants = std::move(known);
    for (int pass = 0; pass < 2; ++pass) {  // a macro may use a constant
        for (const std::vector<Token>& meaning : meanings) {
            if (const auto value = constant_value(Tokens(meaning).subspan(1), constants))
                constants.try_emplace(std::string(meaning[0].text), *value);
        }
    }
    return constants;
}

std::optional<i64> constant_value(Tokens tokens, const scene::Values& constants) {
    try {
        return scene::evaluate_integer(scene::parse_expression(spelled(tokens), ""), constants);
    } catch (const BadInput&) {
        return std::nullopt;  // it is more than arithmetic on constants
    }
}

std::optional<i64> whole_number(std::string_view text) {
    i64 value = 0;
    const char* const last = std::to_address(text.end());
    const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
    return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

std::string bare_name(std::string_view kernel) {
    kernel = kernel.substr(0, kernel.find('<'));
    return std::string(trimmed(kernel.substr(kernel.rfind(':') + 1)));
}

std::string template_parameter_name(Tokens parameter) {
    return std::string(source::text_at(parameter, source::find_outside(parameter, "=") - 1));
}

std::vector<std::string> template_arguments_of(std::string_view instance) {
    const std::size_t open = instance.find('<');
    if (open == std::string_view::npos) return {};
    std::vector<std::string> arguments = split(instance.substr(open + 1, instance.rfind('>') - open - 1), ',');
    for (std::string& argument : arguments) {
        // The debug information may spell a number as "(unsigned int)32" or "32U".
        const std::vector<Token> tokens = source::code_tokens(argument);
        const bool number = !tokens.empty() && tokens.back().kind == Token::Kind::Number;
        const std::optional<i64> value = number ? constant_value(tokens, {}) : std::nullopt;
        argument = value ? std::to_string(*value) : std::string(trimmed(argument));
    }
    return arguments;
}

std::vector<Tokens> assertions_in(Tokens tokens) {
    std::vector<Tokens> conditions;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        if (tokens[at + 1].text != "(" || !has_part(tokens[at].text, {"assert", "torch_check"})) continue;
        const Tokens arguments = source::inside(tokens, at + 1);
        const Tokens condition = arguments.first(source::find_outside(arguments, ","));
        if (source::find_outside(condition, "||") < condition.size()) {
            conditions.push_back(condition);
        } else {
            std::ranges::copy(source::split_outside(condition, "&&"), std::back_inserter(conditions));
        }
    }
    return conditions;
}

std::vector<Divisibility> divisibilities_in(Tokens condition) {
    const auto is_group = [](Tokens part) {
        return source::text_at(part, 0) == "(" && source::past(part, 0) == part.size();
    };
    std::vector<Divisibility> found;
    if (source::find_outside(condition, "||") < condition.size()) return found;
    for (Tokens part : source::split_outside(condition, "&&")) {
        if (is_group(part)) std::ranges::copy(divisibilities_in(source::inside(part, 0)), std::back_inserter(found));
        if (part.size() < 3 || part.back().text != "0" || part[part.size() - 2].text != "==") continue;
        part = part.first(part.size() - 2);
        if (is_group(part)) part = source::inside(part, 0);
        if (const auto sides = source::split_outside(part, "%"); sides.size() == 2)
            found.push_back({sides[0], sides[1]});
    }
    return found;
}

}  // namespace gridlens::guess
