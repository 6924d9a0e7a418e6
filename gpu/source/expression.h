// A C++ expression as a tree. The parser knows no declarations, so it does not read what is unclear.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gpu/source/tokens.h"

namespace gridlens::source {

struct Node {
    enum class Kind : u8 {
        Name,      ///< `text`, with any namespaces and template arguments
        Number,    ///< `text`
        Verbatim,  ///< `text`: a string or a sizeof
        Prefix,    ///< `text` parts[0]
        Postfix,   ///< parts[0] `text`
        Binary,    ///< parts[0] `text` parts[1], assignments and the comma included
        Choice,    ///< parts[0] ? parts[1] : parts[2]
        Group,     ///< (parts[0])
        Cast,      ///< (`text`)parts[0]
        Call,      ///< parts[0](parts[1], ...)
        Index,     ///< parts[0][parts[1]]
        Member,    ///< parts[0] `text`, which starts with "." or "->"
        List,      ///< {parts}
    };
    Kind kind = Kind::Name;
    std::string text;
    std::vector<Node> parts;
    std::size_t at = 0;  ///< among the tokens: the node's operator or opening bracket, or else its first token

    bool is(Kind wanted, std::string_view sign) const { return kind == wanted && text == sign; }
    /// Whether the node changes parts[0]: an assignment, ++ or --.
    bool assigns() const;
};

/// What the names in an expression may stand for.
enum class NamesAre : u8 {
    Anything,
    Values,  ///< there is no template, and the only types are the built-in ones and size_t
};

struct SyntaxError {
    std::size_t at = 0;    ///< the token at fault; the number of tokens if they end too soon
    std::string expected;  ///< "an operator", "')'"
};

/// The caller limits the number of tokens, which bounds the depth of the tree.
std::variant<Node, SyntaxError> parse_or_explain(Tokens tokens, NamesAre names);

/// None unless the tokens are exactly one expression, of a moderate length.
std::optional<Node> parse_expression(Tokens tokens);

/// How tightly a binary operator binds: 1 for the comma, 2 for assignments, 12 for *; 0 for any other text.
int precedence(std::string_view sign);

/// Calls `visit` on the node and all below it.
template <class Visit>
void for_each_node(const Node& node, const Visit& visit) {
    visit(node);
    for (const Node& part : node.parts) for_each_node(part, visit);
}

}  // namespace gridlens::source
