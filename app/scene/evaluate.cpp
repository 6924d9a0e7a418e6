// The arithmetic of expression.h.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/scene/expression.h"
#include "gpu/base/error.h"

namespace gridlens::scene {
namespace {

double real(Number number) {
    return std::visit([](auto value) { return static_cast<double>(value); }, number);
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

/// Whether C would give it a floating type.
bool is_real(const Node& node) {
    if (node.kind != Node::Kind::Operation) return std::holds_alternative<double>(node.literal);
    if (node.text == "(float)" || node.text == "(double)") return true;
    if (node.text == "?") return is_real(node.operands[1]) || is_real(node.operands[2]);
    constexpr std::array<std::string_view, 6> arithmetic = {"+", "-", "*", "/", "min", "max"};
    return std::ranges::count(arithmetic, node.text) > 0 && std::ranges::any_of(node.operands, is_real);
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
            const double a = real(left), b = real(right);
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
        if (op == "!") return i64{real(operand) == 0};
        if (op == "~") return ~whole(operand);
        if (op == "(float)") return static_cast<double>(static_cast<float>(real(operand)));
        if (op == "(double)") return real(operand);
        if (op == "+" || std::holds_alternative<i64>(operand)) return operand;
        if (!(std::abs(real(operand)) < 0x1p63)) fail("overflows 64 bits");
        return static_cast<i64>(real(operand));
    }

    Number operator()(const Node& node) const {
        if (node.kind == Node::Kind::Literal) return node.literal;
        if (node.kind == Node::Kind::Name) {
            const auto found = values.find(node.text);
            if (found == values.end()) fail(fmt::format("uses {}, which is not a slider", node.text));
            return found->second;
        }
        const auto operand = [&](std::size_t which) { return (*this)(node.operands[which]); };
        const auto holds = [&](std::size_t which) { return real(operand(which)) != 0; };
        if (node.operands.size() == 1) return unary(node.text, operand(0));
        if (node.text == "?") {
            const Number chosen = operand(holds(0) ? 1 : 2);
            return is_real(node) ? Number(real(chosen)) : chosen;
        }
        if (node.text == "&&") return i64{holds(0) && holds(1)};
        if (node.text == "||") return i64{holds(0) || holds(1)};
        return binary(node.text, operand(0), operand(1));
    }
};

}  // namespace

Number evaluate(const Expression& expression, const Values& values) {
    return Evaluator{expression, values}(expression.root);
}

i64 evaluate_integer(const Expression& expression, const Values& values) {
    return Evaluator{expression, values}.whole(evaluate(expression, values));
}

}  // namespace gridlens::scene
