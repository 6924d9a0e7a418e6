// C expressions over a scene's sliders. Integers have 64 bits, and overflow is an error rather than a wrap.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::scene {

inline constexpr std::size_t longest_expression = 1000;  ///< in characters, which also bounds the depth of its tree

using Number = std::variant<i64, double>;
using Values = std::map<std::string, i64>;

struct ExpressionNode {
    enum class Kind : u8 { Literal, Name, Operation };
    Kind kind = Kind::Literal;
    Number literal;
    std::string text;  ///< a name, or an operator: "+", "?", "min", "ceil", "(float)"
    std::vector<ExpressionNode> operands;
    bool operator==(const ExpressionNode&) const = default;
};

struct Expression {
    std::string text;
    ExpressionNode root;
    std::string place;  ///< "add.toml:12", for messages
};

/// Throws BadInput, with a caret under the fault.
Expression parse_expression(std::string text, std::string place);

/// As parse_expression(), but a name may have dots in it, and `name[index]` is the operation "[]" on those two.
Expression parse_fact(std::string text, std::string place);

/// "min(a, b), c" as its two expressions.
std::vector<std::string> split_expressions(std::string_view text);

/// Throws BadInput for an unknown name, a division by zero or an overflow.
Number evaluate(const Expression& expression, const Values& values);

/// As evaluate(), and the result must be an integer, or a whole number that comes from ceil() or floor().
i64 evaluate_integer(const Expression& expression, const Values& values);

/// The text with each name replaced by its value: "(20 + 8 - 1) / 8".
std::string substituted(const Expression& expression, const Values& values);

/// Whether C would give the node a floating type.
bool is_real(const ExpressionNode& node);

double real_of(Number number);

/// As C and TOML both write it: "3", "0.5", "2.0".
std::string number_text(Number number);

std::vector<std::string> names_in(const ExpressionNode& node);

/// The name, if the expression is one and nothing else.
std::optional<std::string> plain_name(const Expression& expression);

}  // namespace gridlens::scene
