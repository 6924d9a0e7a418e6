// A C++ expression as a tree. It is read without knowing any types, so what is unclear is not read at all.
#pragma once

#include <optional>
#include <string>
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

    bool is(Kind wanted, std::string_view sign) const { return kind == wanted && text == sign; }
    /// An assignment, ++ or --: it changes parts[0].
    bool assigns() const;
};

/// None unless the tokens are exactly one expression.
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
