#include "app/scene/constants.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpu/source/directives.h"

namespace gridlens::scene {
namespace {

/// Whether the name at `at` is being declared as a constant or an enumerator, and given a value.
bool defines_constant(source::Tokens tokens, std::size_t at) {
    if (source::text_at(tokens, at + 1) != "=") return false;
    const auto start_before = [tokens](std::size_t end) {
        for (int depth = 0; end > 0 && !source::is_one_of(tokens[end - 1].text, {";", "{", "}"}); --end) {
            if (tokens[end - 1].text == ")") ++depth;
            if (tokens[end - 1].text == "(" && --depth < 0) break;
        }
        return end;
    };
    const std::size_t start = start_before(at);
    const std::string_view opener = source::text_at(tokens, start - 1);
    if (opener == "(") return false;  // a parameter's default, or a loop's variable
    if (source::mentions(tokens.subspan(start, at - start), {"const", "constexpr"})) return true;
    if (opener != "{") return false;
    const std::size_t head = start_before(start - 1);
    return source::mentions(tokens.subspan(head, start - head), {"enum"});
}

/// The text of each value that the code gives the constant, in the order of the code.
std::vector<std::string_view> definitions_of(std::string_view code, std::string_view name) {
    std::vector<std::string_view> values;
    for (const source::Directive& directive : source::directives_in(code)) {
        const source::Tokens operands = directive.operands();
        if (directive.word() != "define" || directive.argument() != name || operands.size() < 2) continue;
        const bool has_parameters = operands[1].text == "(" && operands[1].offset_in(code) == operands[0].end_in(code);
        if (!has_parameters) values.push_back(source::text_of(operands.subspan(1)));
    }
    const std::vector<source::Token> tokens = source::code_tokens(code);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at].text != name || !defines_constant(tokens, at)) continue;
        std::size_t end = at + 2;
        while (end < tokens.size() && !source::is_one_of(tokens[end].text, {";", ",", "}"}))
            end = source::past(tokens, end);
        if (end > at + 2 && end < tokens.size())
            values.push_back(source::text_of(std::span(tokens).subspan(at + 2, end - at - 2)));
    }
    std::ranges::sort(values, {}, &std::string_view::data);
    return values;
}

bool is_template_parameter(std::string_view code, std::string_view name) {
    const std::vector<source::Token> tokens = source::code_tokens(code);
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        if (tokens[at - 1].text != "template") continue;
        if (source::mentions(std::span(tokens).subspan(at, source::past_template(tokens, at) - at), {name}))
            return true;
    }
    return false;
}

std::string literal_text(i64 value) { return value < 0 ? fmt::format("({})", value) : std::to_string(value); }

}  // namespace

Values constants_of(const Scene& scene, const Values& values) {
    Values constants;
    for (const Slider& slider : scene.sliders) {
        if (slider.constant) constants[slider.name] = values.at(slider.name);
    }
    return constants;
}

std::string with_constants(std::string_view code, const Values& constants) {
    std::string result(code);
    for (const auto& [name, value] : constants) {
        std::string changed;
        std::size_t done = 0;
        for (const std::string_view old : definitions_of(result, name)) {
            const auto begin = static_cast<std::size_t>(old.data() - result.data());
            if (begin < done) continue;
            changed.append(result, done, begin - done).append(literal_text(value));
            changed.append(std::ranges::count(old, '\n'), '\n');
            done = begin + old.size();
        }
        result = changed.append(result, done);
    }
    return result;
}

void define_constants(source::CompileInput& input, const Values& constants) {
    for (const auto& [name, value] : constants) {
        if (!definitions_of(input.text, name).empty() || is_template_parameter(input.text, name)) continue;
        input.defines[name] = literal_text(value);
        input.text += fmt::format(
            "#if {0} != {1}\n#error \"A header defines {0}, so its slider cannot. Put the definition in the main file, "
            "or under #ifndef {0}.\"\n#endif\n",
            name, value);
    }
}

bool names_constant(const Scene& scene, const LaunchSpec& launch) {
    const std::string_view arguments =
        std::string_view(launch.kernel).substr(std::min(launch.kernel.find('<'), launch.kernel.size()));
    return std::ranges::any_of(scene.sliders, [&](const Slider& slider) {
        return slider.constant && source::has_name(arguments, slider.name);
    });
}

std::string kernel_name(const LaunchSpec& launch, const Values& constants) {
    const std::string& name = launch.kernel;
    const std::size_t open = name.find('<');
    if (open == std::string::npos || !name.ends_with('>')) return name;
    const auto uses_constant = [&](std::string_view text) {
        return std::ranges::any_of(constants, [&](const auto& entry) { return source::has_name(text, entry.first); });
    };
    const std::string list = name.substr(open + 1, name.size() - open - 2);
    if (!uses_constant(list)) return name;
    std::vector<std::string> arguments = split_expressions(list);
    for (std::string& argument : arguments) {
        if (uses_constant(argument))
            argument = std::to_string(evaluate_integer(parse_expression(argument, launch.place), constants));
    }
    return fmt::format("{}<{}>", name.substr(0, open), fmt::join(arguments, ", "));
}

}  // namespace gridlens::scene
