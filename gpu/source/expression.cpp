#include "gpu/source/expression.h"

#include <algorithm>
#include <map>

namespace gridlens::source {
namespace {

using Kind = Node::Kind;

/// This also bounds the depth of the tree, and so of every walk over it.
constexpr std::size_t most_tokens = 400;

std::string spelled(Tokens tokens) {
    std::string text;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const bool two_words =
            at > 0 && tokens[at].kind == Token::Kind::Name && tokens[at - 1].kind == Token::Kind::Name;
        if (two_words || (at > 0 && tokens[at - 1].text == ",")) text += ' ';
        text += tokens[at].text;
    }
    return text;
}

class Parser {
public:
    explicit Parser(Tokens tokens) : tokens_(tokens) {}

    std::optional<Node> parse() {
        Node node = binary(1);
        return failed_ || at_ != tokens_.size() ? std::nullopt : std::optional(std::move(node));
    }

private:
    Token peek(std::size_t place) const { return place < tokens_.size() ? tokens_[place] : Token{}; }

    bool accept(std::string_view text) {
        if (failed_ || peek(at_).text != text) return false;
        ++at_;
        return true;
    }

    void expect(std::string_view text) { failed_ = !accept(text); }

    std::string take_until(std::size_t end) {
        const std::string text = spelled(tokens_.subspan(at_, end - at_));
        at_ = end;
        return text;
    }

    // binary = unary (sign unary | "?" binary ":" binary)*
    Node binary(int lowest) {
        Node left = unary();
        while (!failed_) {
            const std::string sign(peek(at_).text);
            const int level = sign == "?" ? precedence("=") : precedence(sign);
            if (level < lowest) break;
            ++at_;
            Node joined{sign == "?" ? Kind::Choice : Kind::Binary, sign};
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
        return only_words &&
               (operand_follows || last.ends_with("_t") ||
                is_one_of(last, {"*", "&", "int", "unsigned", "long", "short", "char", "float", "double"}));
    }

    // unary = sign unary | "(" type ")" unary | postfix
    Node unary() {
        const std::string sign(peek(at_).text);
        if (is_one_of(sign, {"-", "+", "!", "~", "*", "&", "++", "--"}) && accept(sign)) {
            return {Kind::Prefix, sign, {unary()}};
        }
        if (sign != "(" || !is_cast(past(tokens_, at_))) return postfix();
        const std::size_t close = past(tokens_, at_++) - 1;
        const std::string type = take_until(close);
        expect(")");
        return {Kind::Cast, type, {unary()}};
    }

    // list = (binary ("," binary)*)? close
    void list(Node& node, std::string_view close) {
        for (bool first = true; !failed_ && !accept(close); first = false) {
            if (!first) expect(",");
            node.parts.push_back(binary(precedence("=")));
        }
    }

    // postfix = primary ("[" list | "(" list | ("." | "->") name | "++" | "--")*
    Node postfix() {
        Node node = primary();
        for (std::string sign(peek(at_).text); is_one_of(sign, {"[", "(", ".", "->", "++", "--"}) && accept(sign);
             sign = peek(at_).text) {
            Node outer{sign == "[" ? Kind::Index : sign == "(" ? Kind::Call : Kind::Postfix, sign};
            outer.parts.push_back(std::move(node));
            if (sign == "[" || sign == "(") list(outer, sign == "[" ? "]" : ")");
            if (sign == "[" && outer.parts.size() != 2) failed_ = true;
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
            if (peek(at_).kind != Token::Kind::Name) failed_ = true;
            if (failed_) break;
            const std::size_t end = past_template(tokens_, at_ + 1);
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
    std::size_t at_ = 0;
    bool failed_ = false;
};

}  // namespace

bool Node::assigns() const {
    if (kind == Kind::Binary) return precedence(text) == precedence("=");
    return (kind == Kind::Prefix || kind == Kind::Postfix) && (text == "++" || text == "--");
}

std::optional<Node> parse_expression(Tokens tokens) {
    return tokens.size() > most_tokens ? std::nullopt : Parser(tokens).parse();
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
