#include "app/scene/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "gpu/base/error.h"
#include "gpu/base/reals.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/expression.h"
#include "gpu/source/rewrite.h"

namespace gridlens::scene {
namespace {

constexpr std::pair<std::string_view, i64> type_sizes[] = {{"bool", 1},    {"char", 1},     {"unsigned char", 1},
                                                           {"short", 2},   {"half", 2},     {"__half", 2},
                                                           {"int", 4},     {"unsigned", 4}, {"unsigned int", 4},
                                                           {"float", 4},   {"long", 8},     {"long long", 8},
                                                           {"size_t", 8},  {"double", 8},   {"float2", 8},
                                                           {"float3", 12}, {"float4", 16},  {"int2", 8},
                                                           {"int3", 12},   {"int4", 16},    {"unsigned long long", 8}};

/// The tokens of an expression, which has no ++ or --. With `facts`, "view.sms" and "line.5" are one name each.
std::vector<source::Token> tokens_of(std::string_view text, bool facts) {
    std::vector<source::Token> tokens;
    for (source::Token token : source::all_tokens(text)) {
        const bool lengthens_name = facts && source::is_name_at(tokens, tokens.size() - 1) &&
                                    tokens.back().end_in(text) == token.offset_in(text) &&
                                    (token.text[0] == '.' || token.kind == source::Token::Kind::Name);
        if (lengthens_name) {
            tokens.back().text = source::text_of(std::array{tokens.back(), token});
        } else if (token.text == "++" || token.text == "--") {
            tokens.insert(tokens.end(), {{.text = token.text.substr(0, 1)}, {.text = token.text.substr(1)}});
        } else {
            tokens.push_back(token);
        }
    }
    return tokens;
}

/// Turns the tree of a C++ expression into a scene's, and refuses what a scene cannot work out.
struct Converter {
    std::string_view text, place;
    bool facts = false;
    std::vector<source::Token> tokens = tokens_of(text, facts);

    [[noreturn]] void fail(std::size_t token, std::string_view what) const {
        const std::size_t offset = token < tokens.size() ? tokens[token].offset_in(text) : text.size();
        throw BadInput(fmt::format("{}: {}\n    {}\n    {:>{}}", place, what, text, '^', offset + 1));
    }

    ExpressionNode whole() const {
        const auto parsed = source::parse_or_explain(tokens, source::NamesAre::Values);
        if (const auto* error = std::get_if<source::SyntaxError>(&parsed))
            fail(error->at, "expected " + error->expected);
        return convert(std::get<source::Node>(parsed));
    }

    ExpressionNode operation(std::string name, std::span<const source::Node> operands) const {
        ExpressionNode node = {.kind = ExpressionNode::Kind::Operation, .text = std::move(name)};
        for (const source::Node& operand : operands) node.operands.push_back(convert(operand));
        return node;
    }

    static ExpressionNode applied(std::string name, ExpressionNode operand) {
        return {.kind = ExpressionNode::Kind::Operation, .text = std::move(name), .operands = {std::move(operand)}};
    }

    ExpressionNode cast(const source::Node& node, std::string_view type, const source::Node& operand) const {
        if (source::is_one_of(type, {"unsigned", "unsigned int"})) type = "size_t";
        if (!source::is_one_of(type, {"int", "size_t", "float", "double"}))
            fail(node.at, "the only casts are (int), (unsigned), (size_t), (float) and (double)");
        return applied(fmt::format("({})", type), convert(operand));
    }

    ExpressionNode call(const source::Node& node) const {
        std::string name = node.parts[0].kind == source::Node::Kind::Name ? node.parts[0].text : "";
        if (name.starts_with("std::")) name.erase(0, 5);
        const auto arguments = std::span(node.parts).subspan(1);
        if (name == "min" || name == "max") {
            if (arguments.size() != 2) fail(node.at, name + " takes two numbers");
            return operation(name, arguments);
        }
        const bool casts = source::is_one_of(name, {"int", "unsigned", "size_t", "float", "double"});
        if (!casts && !source::is_one_of(name, {"ceil", "ceilf", "floor", "floorf"}))
            fail(node.at, "the only functions are min, max, ceil, floor and sizeof");
        if (arguments.size() != 1) fail(node.at, name + " takes one number");
        if (casts) return cast(node, name, arguments[0]);
        if (!name.ends_with('f')) return operation(name, arguments);
        return applied(name.substr(0, name.size() - 1), applied("(float)", convert(arguments[0])));
    }

    ExpressionNode convert(const source::Node& node) const {
        using Kind = source::Node::Kind;
        const std::span parts(node.parts);
        switch (node.kind) {
            case Kind::Number: {
                const ExpressionNode literal = {ExpressionNode::Kind::Literal, number(node)};
                const bool is_float = is_real(literal) && (node.text.ends_with('f') || node.text.ends_with('F'));
                return is_float ? applied("(float)", literal) : literal;
            }
            case Kind::Group: return convert(parts[0]);
            case Kind::Choice: return operation("?", parts);
            case Kind::Name:
                if (node.text == "true" || node.text == "false")
                    return {ExpressionNode::Kind::Literal, i64{node.text == "true"}};
                if (!std::ranges::all_of(node.text, is_ascii) || node.text.find(':') != std::string::npos) break;
                return {ExpressionNode::Kind::Name, {}, node.text};
            case Kind::Prefix:
                if (node.text == "*" || node.text == "&") break;
                return operation(node.text, parts);
            case Kind::Cast: return cast(node, node.text, parts[0]);
            case Kind::Call: return call(node);
            case Kind::Verbatim:
                if (!node.text.starts_with("sizeof")) break;
                for (const auto& [type, size] : type_sizes) {
                    if (node.text == fmt::format("sizeof({})", type)) return {ExpressionNode::Kind::Literal, size};
                }
                fail(node.at, "sizeof knows the built-in types only: write the number of bytes");
            case Kind::Binary:
                if (source::precedence(node.text) > source::precedence("=")) return operation(node.text, parts);
                fail(node.at, "expected an operator");
            case Kind::Index:
                if (facts && parts[0].kind == Kind::Name) return operation("[]", parts);
                [[fallthrough]];
            case Kind::Member:
            case Kind::Postfix: fail(node.at, "expected an operator");
            case Kind::List: break;
        }
        fail(node.at, "expected a number or a name");
    }

    Number number(const source::Node& node) const {
        const std::string_view word = node.text;
        const bool hex = word.starts_with("0x") || word.starts_with("0X");
        const bool real = !hex && word.find_first_of(".eE") != std::string_view::npos;
        std::string_view digits = word.substr(0, word.find_last_not_of(real ? "fF" : "uUlL") + 1);
        if (hex) digits.remove_prefix(2);
        i64 whole = 0;
        double fraction = 0;
        const int base = hex ? 16 : word[0] == '0' ? 8 : 10;
        const char* const last = std::to_address(digits.end());
        const auto result =
            real ? read_double(digits, fraction) : std::from_chars(std::to_address(digits.begin()), last, whole, base);
        if (result.ec == std::errc::result_out_of_range) fail(node.at, "this number is too large");
        if (result.ec != std::errc() || result.ptr != last) fail(node.at, "this is not a number");
        return real ? Number(fraction) : Number(whole);
    }
};

Expression expression_of(std::string text, std::string place, bool facts) {
    if (text.size() > longest_expression) {
        throw BadInput(fmt::format("{}: an expression may have {} characters at most", place, longest_expression));
    }
    ExpressionNode root = Converter{text, place, facts}.whole();
    return {std::move(text), std::move(root), std::move(place)};
}

template <class T>
std::optional<Number> compare(std::string_view op, T a, T b) {
    if (op == "min") return std::min(a, b);
    if (op == "max") return std::max(a, b);
    if (op == "==") return i64{a == b};
    if (op == "!=") return i64{a != b};
    if (op == "<") return i64{a < b};
    if (op == ">") return i64{a > b};
    if (op == "<=") return i64{a <= b};
    if (op == ">=") return i64{a >= b};
    return std::nullopt;
}

bool is_rounding(const ExpressionNode& node) {
    return node.kind == ExpressionNode::Kind::Operation && (node.text == "ceil" || node.text == "floor");
}

bool has_rounding(const ExpressionNode& node) {
    return is_rounding(node) || std::ranges::any_of(node.operands, has_rounding);
}

/// Of two operands, C converts the one with the earlier type.
enum class NumberType : u8 { Integer, Float, Double };

NumberType type_of(const ExpressionNode& node) {
    using enum NumberType;
    if (node.kind != ExpressionNode::Kind::Operation)
        return std::holds_alternative<double>(node.literal) ? Double : Integer;
    if (node.text == "(float)" || node.text == "(double)") return node.text == "(float)" ? Float : Double;
    if (is_rounding(node)) return type_of(node.operands[0]) == Float ? Float : Double;
    if (!source::is_one_of(node.text, {"+", "-", "*", "/", "min", "max", "?"})) return Integer;
    NumberType type = Integer;
    for (const ExpressionNode& operand : std::span(node.operands).subspan(node.text == "?" ? 1 : 0))
        type = std::max(type, type_of(operand));
    return type;
}

struct Evaluator {
    const Expression& expression;
    const Values& values;

    [[noreturn]] void fail(std::string_view what) const {
        const std::string filled = substituted(expression, values);
        throw BadInput(fmt::format("{}: {}{} {}", expression.place, expression.text,
                                   filled == expression.text ? "" : ", which is " + filled + ",", what));
    }

    i64 whole(Number number) const {
        if (!std::holds_alternative<i64>(number)) fail("has a fraction where a whole number is needed");
        return std::get<i64>(number);
    }

    i64 integers(std::string_view op, i64 a, i64 b) const {
        i64 result = 0;
        bool overflow = false;
        if (op == "+") overflow = __builtin_add_overflow(a, b, &result);
        if (op == "-") overflow = __builtin_sub_overflow(a, b, &result);
        if (op == "*") overflow = __builtin_mul_overflow(a, b, &result);
        if (op == "&") result = a & b;
        if (op == "|") result = a | b;
        if (op == "^") result = a ^ b;
        if (op == "<<" || op == ">>") {
            if (b < 0 || b > 62) fail("shifts by less than 0 or more than 62 bits");
            return op == ">>" ? a >> b : integers("*", a, i64{1} << b);
        }
        if (op == "/" || op == "%") {
            if (b == 0) fail("divides by zero");
            if (b == -1) return op == "/" ? integers("-", 0, a) : 0;
            result = op == "/" ? a / b : a % b;
        }
        if (overflow) fail("overflows 64 bits");
        return result;
    }

    Number binary(std::string_view op, Number left, Number right) const {
        if (std::holds_alternative<double>(left) || std::holds_alternative<double>(right)) {
            const double a = real_of(left), b = real_of(right);
            if (const auto result = compare(op, a, b)) return *result;
            if (op == "+") return a + b;
            if (op == "-") return a - b;
            if (op == "*") return a * b;
            if (op == "/") return a / b;
        }
        if (const auto result = compare(op, whole(left), whole(right))) return *result;
        return integers(op, whole(left), whole(right));
    }

    Number unary(std::string_view op, Number operand) const {
        if (op == "-") return binary("*", i64{-1}, operand);
        if (op == "!") return i64{real_of(operand) == 0};
        if (op == "~") return ~whole(operand);
        if (op == "(float)") return static_cast<double>(static_cast<float>(real_of(operand)));
        if (op == "ceil") return std::ceil(real_of(operand));
        if (op == "floor") return std::floor(real_of(operand));
        if (op == "(double)") return real_of(operand);
        if (op == "+" || std::holds_alternative<i64>(operand)) return operand;
        if (!(std::abs(real_of(operand)) < 0x1p63)) fail("overflows 64 bits");
        return static_cast<i64>(real_of(operand));
    }

    Number operator()(const ExpressionNode& node) const {
        if (node.kind == ExpressionNode::Kind::Literal) return node.literal;
        if (node.kind == ExpressionNode::Kind::Name) {
            const auto found = values.find(node.text);
            if (found == values.end()) fail(fmt::format("uses {}, which is not a slider", node.text));
            return found->second;
        }
        const auto operand = [&](std::size_t which) { return (*this)(node.operands[which]); };
        const auto holds = [&](std::size_t which) { return real_of(operand(which)) != 0; };
        if (node.operands.size() == 1) return unary(node.text, operand(0));
        if (node.text == "?") {
            const Number chosen = operand(holds(0) ? 1 : 2);
            return is_real(node) ? Number(real_of(chosen)) : chosen;
        }
        if (node.text == "&&") return i64{holds(0) && holds(1)};
        if (node.text == "||") return i64{holds(0) || holds(1)};
        if (type_of(node) != NumberType::Float) return binary(node.text, operand(0), operand(1));
        // A float holds only 24 bits, so a size above 16 million is rounded before it is divided.
        const auto narrowed = [this](Number number) { return unary("(float)", number); };
        return narrowed(binary(node.text, narrowed(operand(0)), narrowed(operand(1))));
    }
};

}  // namespace

Expression parse_expression(std::string text, std::string place) {
    return expression_of(std::move(text), std::move(place), false);
}

Expression parse_fact(std::string text, std::string place) {
    return expression_of(std::move(text), std::move(place), true);
}

Number evaluate(const Expression& expression, const Values& values) {
    return Evaluator{expression, values}(expression.root);
}

i64 evaluate_integer(const Expression& expression, const Values& values) {
    const Evaluator evaluator = {expression, values};
    const Number number = evaluator(expression.root);
    const bool is_rounded = has_rounding(expression.root) && real_of(number) == std::floor(real_of(number));
    return evaluator.whole(is_rounded ? evaluator.unary("(int)", number) : number);
}

bool is_real(const ExpressionNode& node) { return type_of(node) != NumberType::Integer; }

double real_of(Number number) {
    return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

std::string number_text(Number number) {
    if (const i64* whole = std::get_if<i64>(&number)) return std::to_string(*whole);
    const std::string text = fmt::format("{}", real_of(number));
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string substituted(const Expression& expression, const Values& values) {
    std::map<std::string, std::string> numbers;
    for (const auto& [name, value] : values) numbers[name] = std::to_string(value);
    return source::renamed(expression.text, numbers);
}

std::vector<std::string> split_expressions(std::string_view text) {
    const std::vector<source::Token> tokens = source::all_tokens(text);
    std::vector<std::string> parts;
    std::size_t start = 0;
    for (std::size_t at = 0; (at = source::find_outside(tokens, ",", at)) < tokens.size(); ++at) {
        parts.emplace_back(trimmed(text.substr(start, tokens[at].offset_in(text) - start)));
        start = tokens[at].end_in(text);
    }
    parts.emplace_back(trimmed(text.substr(start)));
    return parts;
}

std::vector<std::string> names_in(const ExpressionNode& node) {
    if (node.kind == ExpressionNode::Kind::Name) return {node.text};
    std::vector<std::string> names;
    for (const ExpressionNode& operand : node.operands) std::ranges::move(names_in(operand), std::back_inserter(names));
    return names;
}

std::optional<std::string> plain_name(const Expression& expression) {
    return expression.root.kind == ExpressionNode::Kind::Name ? std::optional(expression.root.text) : std::nullopt;
}

}  // namespace gridlens::scene
