#include "app/guess/host_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/guess/names.h"
#include "app/guess/source.h"
#include "gpu/base/error.h"

namespace gridlens::guess {
namespace {

using source::is_one_of;
using source::Node;
using source::text_at;
using source::Tokens;

constexpr int most_steps = 400;

HostValue literal_value(const std::string& text) { return {text, text}; }

/// What the text cannot work out, such as `x.size(0)`. A key has an @ for each such part, and for each named constant.
HostValue unknown_value(const Node& node) {
    std::string key = "@";
    source::for_each_node(node, [&](const Node& part) { key += part.text + ' '; });
    return {key};
}

/// A constant becomes one number.
HostValue folded(HostValue value) {
    if (value.text.empty()) return value;
    try {
        const scene::Expression expression = scene::parse_expression(value.text, "");
        if (!scene::names_in(expression.root).empty()) return value;
        value.text = scene::number_text(scene::evaluate(expression, {}));
        value.level = value.text.starts_with('-') ? 0 : HostValue().level;
    } catch (const BadInput&) {
        value.text.clear();  // a scene has no such arithmetic
    }
    return value;
}

std::string operand_text(const HostValue& value, int level) {
    return value.level < level ? "(" + value.text + ")" : value.text;
}

HostValue combined(const HostValue& left, const std::string& sign, const HostValue& right) {
    const bool swap = (sign == "*" || sign == "+") && right.key < left.key;
    const int level = source::precedence(sign);
    HostValue value = {fmt::format("({}{}{})", (swap ? right : left).key, sign, (swap ? left : right).key), "", true,
                       level};
    if (!left.text.empty() && !right.text.empty())
        value.text = fmt::format("{} {} {}", operand_text(left, level), sign, operand_text(right, level + 1));
    return folded(value);
}

bool is_real_value(const HostValue& value) {
    return !value.text.empty() && scene::is_real(scene::parse_expression(value.text, "").root);
}

HostValue converted(HostValue value, bool to_real) {
    if (to_real) value.key.insert(0, "real");
    if (value.text.empty() || is_real_value(value) == to_real) return value;
    value.text = fmt::format("({}){}", to_real ? "double" : "int", operand_text(value, HostValue().level));
    value.level = HostValue().level;
    return folded(value);
}

bool names_real_type(std::string_view type) { return has_part(type, {"float", "double"}); }

/// The place of the bracket that the one at `close` closes; 0 if there is none.
std::size_t opening_of(Tokens tokens, std::size_t close) {
    for (int depth = 0; close > 0; --close) {
        const std::string_view text = tokens[close].text;
        depth += is_one_of(text, {")", "]", "}"}) ? 1 : is_one_of(text, {"(", "[", "{"}) ? -1 : 0;
        if (depth == 0) break;
    }
    return close;
}

/// Whether a list of parameters, or the head of a loop, declares the name.
bool declares_name(Tokens head, std::string_view name) {
    for (std::size_t at = 1; at < head.size(); ++at) {
        const bool typed = source::is_name_at(head, at - 1) || head[at - 1].text == "&";
        if (head[at].text == name && typed) return true;
    }
    return false;
}

/// The tokens from the start of the statement to `place`.
Tokens statement_before(Tokens tokens, std::size_t place) {
    std::size_t start = place;
    while (start > 0 && !is_one_of(tokens[start - 1].text, {";", "{", "}"})) --start;
    return tokens.subspan(start, place - start);
}

}  // namespace

std::optional<i64> HostValue::number() const { return whole_number(text); }

HostValues::HostValues(std::string_view code)
    : tokens_(source::code_tokens(code)), directives_(source::directives_in(code)), constants_(constants_in(code)) {}

std::vector<std::size_t> HostValues::open_braces(std::size_t place) const {
    std::vector<std::size_t> braces;
    while (place-- > 0) {
        if (tokens_[place].text == "{") braces.push_back(place);
        if (tokens_[place].text == "}") place = opening_of(tokens_, place);
    }
    return braces;
}

/// Whether the variable may get another value between the two places, or later in a loop around `place`.
bool HostValues::changes(std::string_view name, std::size_t assigned, std::size_t place) const {
    if (source::mentions(statement_before(tokens_, assigned), {"const", "constexpr"})) return false;
    std::size_t end = place;
    for (const std::size_t brace : open_braces(place)) {
        if (brace > assigned) end = source::past(tokens_, brace);
    }
    for (std::size_t at = assigned + 1; at < end; ++at) {
        if (tokens_[at].text != name || is_one_of(tokens_[at - 1].text, {".", "->"})) continue;
        const std::string_view next = text_at(tokens_, text_at(tokens_, at + 1) == "." ? at + 3 : at + 1);
        if (source::precedence(next) == source::precedence("=") || is_one_of(next, {"++", "--"}) ||
            is_one_of(tokens_[at - 1].text, {"++", "--", "&"}))
            return true;
    }
    return false;
}

/// The assignment that surely gives the variable its value at `place`, if there is one.
std::optional<HostValues::Assignment> HostValues::assignment_of(std::string_view name, std::size_t place) const {
    const Tokens tokens = tokens_;
    for (std::size_t at = place; at-- > 0;) {
        if (is_one_of(tokens[at].text, {")", "]", "}"})) {
            const bool heads_scope = text_at(tokens, at + 1) == "{" && source::past(tokens, at + 1) > place;
            at = opening_of(tokens, at);
            if (heads_scope && declares_name(source::inside(tokens, at), name)) return std::nullopt;
        }
        if (tokens[at].text != name || is_one_of(text_at(tokens, at - 1), {".", "->"})) continue;
        const Tokens before = statement_before(tokens, at), rest = tokens.subspan(at + 1);
        const bool constructs = source::mentions(before, {"dim3"}) && is_one_of(text_at(rest, 0), {"(", "{"});
        const bool declares = !before.empty() && source::is_name_at(tokens, at - 1) && text_at(rest, 0) == ";";
        if (declares) return std::nullopt;
        if (!constructs && text_at(rest, 0) != "=") continue;
        if (source::mentions(before, {"if", "else", "for", "while", "template"}) || changes(name, at, place))
            return std::nullopt;
        if (constructs) return Assignment{at, tokens.subspan(at, source::past(rest, 0) + 1)};
        const Tokens value = rest.first(source::find_outside(rest, ";")).subspan(1);
        return Assignment{at, value.first(source::find_outside(value, ",")),
                          !before.empty() && is_one_of(before.back().text, {"float", "double"})};
    }
    return std::nullopt;
}

HostValue HostValues::value_of(Tokens expression, std::optional<int> axis) {
    steps_left_ = most_steps;
    if (expression.empty()) return {};
    return converted(follow(expression, expression.data() - tokens_.data(), axis), false);
}

HostValue HostValues::follow(Tokens expression, std::size_t place, std::optional<int> axis) {
    const std::optional<Node> node = source::parse_expression(expression);
    return node ? follow(*node, place, axis) : HostValue{'@' + std::string(source::text_of(expression))};
}

HostValue HostValues::follow_name(const std::string& name, std::size_t place, std::optional<int> axis) {
    const auto defines = [&](const source::Directive& line) {
        return line.word() == "define" && line.argument() == name;
    };
    HostValue value;
    if (const auto macro = std::ranges::find_if(directives_, defines); macro != directives_.end()) {
        value = follow(macro->operands().subspan(1), place, axis);
    } else if (const std::optional<Assignment> assignment = assignment_of(name, place)) {
        const Tokens tokens = assignment->value;
        if (tokens.data() == &tokens_[assignment->place]) {
            const std::vector<Tokens> sizes = source::split_outside(source::inside(tokens, 1), ",");
            if (!axis) return {'@' + name};
            const auto along = static_cast<std::size_t>(*axis);
            return converted(along < sizes.size() ? follow(sizes[along], assignment->place, {}) : literal_value("1"),
                             false);
        }
        value = follow(tokens, assignment->place, axis);
        if (text_at(tokens_, assignment->place - 1) != "auto") value = converted(value, assignment->real);
    } else if (constants_.contains(name) && source::mentions(tokens_, {"enum"}) && !axis) {
        value = literal_value(std::to_string(constants_.at(name)));
    } else if (axis > 0) {
        return is_bound('@' + name) ? literal_value("1") : HostValue{fmt::format("@{}.{}", name, *axis)};
    }
    // Two variables that hold the same literal need not mean the same.
    if (axis < 1 && value.key.find('@') == std::string::npos) value = {'@' + name, value.text, false, value.level};
    return value;
}

HostValue HostValues::follow_call(const Node& call, std::size_t place) {
    std::string name = call.parts[0].kind == Node::Kind::Name ? call.parts[0].text : "";
    if (name.starts_with("std::")) name.erase(0, 5);
    std::vector<HostValue> arguments;
    for (const Node& part : std::span(call.parts).subspan(1)) arguments.push_back(follow(part, place));
    const bool casts = name.starts_with("static_cast") || is_one_of(name, {"int", "size_t", "float", "double"});
    if (casts && arguments.size() == 1) return converted(arguments[0], names_real_type(name));
    if (sounds_like_ceil_div(name) && arguments.size() == 2) {
        const HostValue count = converted(arguments[0], false), step = converted(arguments[1], false);
        return combined(combined(count, "+", combined(step, "-", literal_value("1"))), "/", step);
    }
    name = name.substr(0, name.find('<'));
    if (!is_one_of(name, {"min", "max", "ceil", "ceilf", "floor", "floorf"})) return unknown_value(call);
    HostValue value = {name, name + "(", true};
    for (const HostValue& argument : arguments) {
        value.key = fmt::format("({},{})", value.key, argument.key);
        value.text += (value.text.ends_with('(') ? "" : ", ") + argument.text;
    }
    value.text = std::ranges::count(arguments, "", &HostValue::text) > 0 ? "" : value.text + ")";
    return folded(value);
}

HostValue HostValues::follow_number(const Node& node, std::size_t place) {
    using Kind = Node::Kind;
    switch (node.kind) {
        case Kind::Number:
        case Kind::Verbatim: return folded(literal_value(node.text));
        case Kind::Name: return follow_name(node.text, place, {});
        case Kind::Group: return follow(node.parts[0], place);
        case Kind::Cast: return converted(follow(node.parts[0], place), names_real_type(node.text));
        case Kind::Call: return follow_call(node, place);
        case Kind::Binary: return combined(follow(node.parts[0], place), node.text, follow(node.parts[1], place));
        case Kind::Member:
            if (!is_one_of(node.text, {".x", ".y", ".z"})) return unknown_value(node);
            return follow(node.parts[0], place, node.text[1] - 'x');
        default: return unknown_value(node);
    }
}

HostValue HostValues::follow(const Node& node, std::size_t place, std::optional<int> axis) {
    if (--steps_left_ < 0) return {};
    HostValue value;
    const bool constructs = node.kind == Node::Kind::Call && node.parts[0].text == "dim3";
    if (axis && (constructs || node.kind == Node::Kind::List)) {
        const std::size_t part = static_cast<std::size_t>(*axis) + (constructs ? 1 : 0);
        return part < node.parts.size() ? converted(follow(node.parts[part], place), false) : literal_value("1");
    }
    if (axis && node.kind == Node::Kind::Name) {
        value = follow_name(node.text, place, axis);
    } else {
        value = follow_number(node, place);
        const bool is_number = !value.text.empty() || value.compound || is_bound(value.key);
        if (axis > 0) return is_number ? literal_value("1") : HostValue();
    }
    if (const auto found = bound_.find(value.key); found != bound_.end())
        value = {value.key, found->second, value.compound};
    return value;
}

}  // namespace gridlens::guess
