#include "gpu/source/expression.h"

#include <algorithm>
#include <map>
#include <utility>

namespace gridlens::source {
namespace {

using Kind = Node::Kind;

/// The limit also bounds the depth of the tree, and so of every walk over it.
constexpr std::size_t most_tokens = 400;

std::string spelled(Tokens tokens) {
    std::string text;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const bool two_words = is_name_at(tokens, at - 1) && is_name_at(tokens, at);
        if (two_words || text_at(tokens, at - 1) == ",") text += ' ';
        text += tokens[at].text;
    }
    return text;
}

class Parser {
public:
    Parser(Tokens tokens, NamesAre names) : tokens_(tokens), has_types_(names == NamesAre::Anything) {}

    std::variant<Node, SyntaxError> parse() {
        Node node = binary(1);
        if (at_ != tokens_.size()) fail("an operator");
        if (error_) return *error_;
        return node;
    }

private:
    Token peek(std::size_t place) const { return place < tokens_.size() ? tokens_[place] : Token{}; }

    bool accept(std::string_view text) {
        if (error_ || peek(at_).text != text) return false;
        ++at_;
        return true;
    }

    void fail(std::string expected) {
        if (!error_) error_ = {at_, std::move(expected)};
    }

    void expect(std::string_view text) {
        if (!accept(text)) fail("'" + std::string(text) + "'");
    }

    std::string take_until(std::size_t end) {
        const std::size_t first = std::exchange(at_, end);
        return spelled(tokens_.subspan(first, end - first));
    }

    // binary = unary (sign unary | "?" binary ":" binary)*
    Node binary(int lowest) {
        Node left = unary();
        while (!error_) {
            const std::string sign(peek(at_).text);
            const int level = sign == "?" ? precedence("=") : precedence(sign);
            if (level < lowest) break;
            Node joined{sign == "?" ? Kind::Choice : Kind::Binary, sign, {}, at_++};
            joined.parts.push_back(std::move(left));
            if (sign == "?") {
                joined.parts.push_back(binary(1));
                expect(":");
            }
            joined.parts.push_back(binary(level == precedence("=") ? level : level + 1));
            left = std::move(joined);
        }
        return left;
    }

    /// Whether the parentheses that open here and close before `end` hold a type.
    bool is_cast(std::size_t end) const {
        if (end < at_ + 3 || peek(at_ + 1).kind != Token::Kind::Name) return false;
        const std::string_view last = peek(end - 2).text;
        const bool only_words = std::ranges::all_of(tokens_.subspan(at_ + 1, end - at_ - 2), [](const Token& token) {
            return token.kind == Token::Kind::Name || is_one_of(token.text, {"*", "&", "::"});
        });
        const bool operand_follows = peek(end).kind != Token::Kind::Symbol || peek(end).text == "(";
        const bool is_built_in =
            is_one_of(last, {"int", "unsigned", "long", "short", "char", "float", "double", "size_t"});
        const bool may_be_type = operand_follows || last.ends_with("_t") || last == "*" || last == "&";
        return only_words && (is_built_in || (has_types_ && may_be_type));
    }

    // unary = sign unary | "(" type ")" unary | postfix
    Node unary() {
        const std::size_t first = at_;
        const std::string sign(peek(at_).text);
        if (is_one_of(sign, {"-", "+", "!", "~", "*", "&", "++", "--"}) && accept(sign)) {
            return {Kind::Prefix, sign, {unary()}, first};
        }
        if (sign != "(" || !is_cast(past(tokens_, at_))) return postfix();
        const std::size_t close = past(tokens_, at_++) - 1;
        const std::string type = take_until(close);
        expect(")");
        return {Kind::Cast, type, {unary()}, first};
    }

    // list = (binary ("," binary)*)? close
    void list(Node& node, std::string_view close) {
        for (bool first = true; !error_ && !accept(close); first = false) {
            if (!first && !accept(",")) return expect(close);
            node.parts.push_back(binary(precedence("=")));
        }
    }

    // postfix = primary ("[" list | "(" list | ("." | "->") name | "++" | "--")*
    Node postfix() {
        const std::size_t first = at_;
        Node node = primary();
        node.at = first;
        for (std::string sign(peek(at_).text); is_one_of(sign, {"[", "(", ".", "->", "++", "--"}) && accept(sign);
             sign = peek(at_).text) {
            Node outer{sign == "[" ? Kind::Index : sign == "(" ? Kind::Call : Kind::Postfix, sign, {}, at_ - 1};
            outer.parts.push_back(std::move(node));
            if (sign == "[" || sign == "(") list(outer, sign == "[" ? "]" : ")");
            if (sign == "[" && outer.parts.size() != 2) fail("one index");
            if (sign == "." || sign == "->") {
                outer.kind = Kind::Member;
                outer.text += name();
            }
            node = std::move(outer);
        }
        return node;
    }

    // name = word ("<" arguments ">" &("(" | "::"))? ("::" name)?
    std::string name() {
        std::string text;
        for (bool more = true; more; text += more ? "::" : "") {
            if (peek(at_).kind != Token::Kind::Name) fail("a number or a name");
            if (error_) break;
            const std::size_t end = has_types_ ? past_template(tokens_, at_ + 1) : at_ + 1;
            text += take_until(is_one_of(peek(end).text, {"(", "::"}) ? end : at_ + 1);
            more = accept("::");
        }
        return text;
    }

    // primary = number | string+ | "sizeof" "(" ... ")" | "(" binary ")" | "{" list | "::"? name
    Node primary() {
        const Token token = peek(at_);
        if (token.kind == Token::Kind::Number) return {Kind::Number, take_until(at_ + 1)};
        if (token.kind == Token::Kind::Quoted) {
            std::size_t end = at_;
            while (peek(end).kind == Token::Kind::Quoted) ++end;
            return {Kind::Verbatim, take_until(end)};
        }
        if (token.text == "sizeof") return {Kind::Verbatim, take_until(past(tokens_, at_ + 1))};
        if (accept("(")) {
            Node group{Kind::Group, "", {binary(1)}};
            expect(")");
            return group;
        }
        if (accept("{")) {
            Node node{Kind::List};
            list(node, "}");
            return node;
        }
        const std::string scope = accept("::") ? "::" : "";
        return {Kind::Name, scope + name()};
    }

    Tokens tokens_;
    bool has_types_;
    std::size_t at_ = 0;
    std::optional<SyntaxError> error_;
};

}  // namespace

bool Node::assigns() const {
    if (kind == Kind::Binary) return precedence(text) == precedence("=");
    return (kind == Kind::Prefix || kind == Kind::Postfix) && (text == "++" || text == "--");
}

std::variant<Node, SyntaxError> parse_or_explain(Tokens tokens, NamesAre names) {
    return Parser(tokens, names).parse();
}

std::optional<Node> parse_expression(Tokens tokens) {
    if (tokens.size() > most_tokens) return std::nullopt;
    auto result = parse_or_explain(tokens, NamesAre::Anything);
    Node* const node = std::get_if<Node>(&result);
    return node != nullptr ? std::optional(std::move(*node)) : std::nullopt;
}

int precedence(std::string_view sign) {
    static const std::map<std::string_view, int> levels = {
        {",", 1},   {"=", 2},  {"+=", 2},  {"-=", 2},  {"*=", 2}, {"/=", 2}, {"%=", 2}, {"&=", 2},
        {"|=", 2},  {"^=", 2}, {"<<=", 2}, {">>=", 2}, {"||", 3}, {"&&", 4}, {"|", 5},  {"^", 6},
        {"&", 7},   {"==", 8}, {"!=", 8},  {"<", 9},   {"<=", 9}, {">", 9},  {">=", 9}, {"<<", 10},
        {">>", 10}, {"+", 11}, {"-", 11},  {"*", 12},  {"/", 12}, {"%", 12}};
    const auto found = levels.find(sign);
    return found == levels.end() ? 0 : found->second;
}

}  // namespace gridlens::source
