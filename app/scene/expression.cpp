#include "app/scene/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "app/scene/limits.h"
#include "app/scene/prose.h"
#include "gpu/base/error.h"

namespace gridlens::scene {
namespace {

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The end of the number or name that starts at `at`.
std::size_t word_end(std::string_view text, std::size_t at) {
    const bool number = is_digit(text[at]) || text[at] == '.';
    const bool hex = text.substr(at, 2) == "0x" || text.substr(at, 2) == "0X";
    std::size_t end = at + 1;
    for (; end < text.size(); ++end) {
        const bool exponent = (text[end] == '-' || text[end] == '+') && (text[end - 1] | 0x20) == 'e' && !hex;
        if (!in_word(text[end]) && !(number && (text[end] == '.' || exponent))) break;
    }
    return end;
}

const std::map<std::string_view, i64>& type_sizes() {
    static const std::map<std::string_view, i64> sizes = {{"bool", 1},    {"char", 1},     {"unsigned char", 1},
                                                          {"short", 2},   {"half", 2},     {"__half", 2},
                                                          {"int", 4},     {"unsigned", 4}, {"unsigned int", 4},
                                                          {"float", 4},   {"long", 8},     {"long long", 8},
                                                          {"size_t", 8},  {"double", 8},   {"float2", 8},
                                                          {"float3", 12}, {"float4", 16},  {"int2", 8},
                                                          {"int3", 12},   {"int4", 16},    {"unsigned long long", 8}};
    return sizes;
}

Node operation(std::string_view text, std::vector<Node> operands) {
    return {Node::Kind::Operation, {}, std::string(text), std::move(operands)};
}

class Parser {
public:
    Parser(std::string_view text, std::string_view place, bool facts) : text_(text), place_(place), facts_(facts) {}

    Node whole() {
        Node node = conditional();
        skip_blanks();
        if (at_ < text_.size()) fail("expected an operator");
        return node;
    }

private:
    // conditional = binary ["?" conditional ":" conditional]
    Node conditional() {
        Node test = binary(1);
        if (!take("?")) return test;
        Node yes = conditional();
        expect(":");
        return operation("?", {std::move(test), std::move(yes), conditional()});
    }

    // binary = unary {operator unary}, by C's precedence
    Node binary(int weakest) {
        static constexpr std::array<std::pair<std::string_view, int>, 18> operators = {{{"||", 1},
                                                                                        {"&&", 2},
                                                                                        {"==", 6},
                                                                                        {"!=", 6},
                                                                                        {"<<", 8},
                                                                                        {">>", 8},
                                                                                        {"<=", 7},
                                                                                        {">=", 7},
                                                                                        {"|", 3},
                                                                                        {"^", 4},
                                                                                        {"&", 5},
                                                                                        {"<", 7},
                                                                                        {">", 7},
                                                                                        {"+", 9},
                                                                                        {"-", 9},
                                                                                        {"*", 10},
                                                                                        {"/", 10},
                                                                                        {"%", 10}}};
        Node left = unary();
        for (;;) {
            skip_blanks();
            const auto* next = std::ranges::find_if(operators, [&](auto& op) { return rest().starts_with(op.first); });
            if (next == operators.end() || next->second < weakest) return left;
            at_ += next->first.size();
            std::vector<Node> operands(2);
            operands[0] = std::move(left);
            operands[1] = binary(next->second + 1);
            left = operation(next->first, std::move(operands));
        }
    }

    // unary = ("-" | "+" | "!" | "~" | cast) unary | primary
    Node unary() {
        for (const std::string_view op : {"-", "+", "!", "~", "(int)", "(size_t)", "(float)", "(double)"}) {
            if (take(op)) return operation(op, {unary()});
        }
        return primary();
    }

    // primary = "(" conditional ")" | number | name | ("min" | "max") "(" two ")" | "sizeof" "(" type ")"
    Node primary() {
        if (take("(")) {
            Node inner = conditional();
            expect(")");
            return inner;
        }
        if (at_ == text_.size() || !(in_word(text_[at_]) || text_[at_] == '.')) fail("expected a number or a name");
        const std::string_view word = text_.substr(at_, word_end(text_, at_) - at_);
        if (is_digit(word[0]) || word[0] == '.') return number(word);
        at_ += word.size();
        if (word == "true" || word == "false") return {Node::Kind::Literal, i64{word == "true"}};
        if (!take("(")) return facts_ ? fact(word) : Node{Node::Kind::Name, {}, std::string(word)};
        if (word == "sizeof") return size_of();
        if (word != "min" && word != "max") fail("the only functions are min, max and sizeof");
        Node first = conditional();
        expect(",");
        Node second = conditional();
        expect(")");
        return operation(word, {std::move(first), std::move(second)});
    }

    // fact = name {"." word} ["[" conditional "]"]
    Node fact(std::string_view word) {
        Node name = {Node::Kind::Name, {}, std::string(word)};
        while (rest().size() > 1 && rest()[0] == '.' && in_word(rest()[1])) {
            name.text += text_[at_++];
            while (at_ < text_.size() && in_word(text_[at_])) name.text += text_[at_++];
        }
        if (!take("[")) return name;
        Node index = conditional();
        expect("]");
        return operation("[]", {std::move(name), std::move(index)});
    }

    Node size_of() {
        for (const auto& [name, size] : type_sizes()) {
            const std::size_t start = at_;
            if (take(name) && take(")")) return {Node::Kind::Literal, size};
            at_ = start;
        }
        fail("sizeof knows the built-in types only: write the number of bytes");
    }

    Node number(std::string_view word) {
        const bool hex = word.starts_with("0x") || word.starts_with("0X");
        const bool real = !hex && word.find_first_of(".eE") != std::string_view::npos;
        std::string_view digits = word.substr(0, word.find_last_not_of(real ? "fF" : "uUlL") + 1);
        if (hex) digits.remove_prefix(2);
        i64 whole = 0;
        double fraction = 0;
        const int base = hex ? 16 : word[0] == '0' ? 8 : 10;
        const auto result = real ? std::from_chars(digits.begin(), digits.end(), fraction)
                                 : std::from_chars(digits.begin(), digits.end(), whole, base);
        if (result.ec == std::errc::result_out_of_range) fail("this number is too large");
        if (result.ec != std::errc() || result.ptr != digits.end()) fail("this is not a number");
        at_ += word.size();
        return {Node::Kind::Literal, real ? Number(fraction) : Number(whole)};
    }

    std::string_view rest() const { return text_.substr(at_); }
    void skip_blanks() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

    bool take(std::string_view token) {
        skip_blanks();
        if (!rest().starts_with(token)) return false;
        at_ += token.size();
        return true;
    }

    void expect(std::string_view token) {
        if (!take(token)) fail(fmt::format("expected '{}'", token));
    }

    [[noreturn]] void fail(std::string_view what) const {
        throw BadInput(fmt::format("{}: {}\n    {}\n    {:>{}}", place_, what, text_, '^', at_ + 1));
    }

    std::string_view text_, place_;
    bool facts_;
    std::size_t at_ = 0;
};

Expression expression_of(std::string text, std::string place, bool facts) {
    if (text.size() > longest_expression) {
        throw BadInput(fmt::format("{}: an expression may have {} characters at most", place, longest_expression));
    }
    Node root = Parser(text, place, facts).whole();
    return {std::move(text), std::move(root), std::move(place)};
}

}  // namespace

Expression parse_expression(std::string text, std::string place) {
    return expression_of(std::move(text), std::move(place), false);
}

Expression parse_fact(std::string text, std::string place) {
    return expression_of(std::move(text), std::move(place), true);
}

std::string substituted(const Expression& expression, const Values& values) {
    const std::string& text = expression.text;
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = in_word(text[at]) ? word_end(text, at) : at + 1;
        const std::string word = text.substr(at, end - at);
        const auto found = values.find(word);
        result += found == values.end() ? word : std::to_string(found->second);
        at = end;
    }
    return result;
}

std::vector<std::string> names_in(const Node& node) {
    if (node.kind == Node::Kind::Name) return {node.text};
    std::vector<std::string> names;
    for (const Node& operand : node.operands) std::ranges::move(names_in(operand), std::back_inserter(names));
    return names;
}

std::optional<std::string> plain_name(const Expression& expression) {
    if (expression.root.kind != Node::Kind::Name) return std::nullopt;
    return expression.root.text;
}

}  // namespace gridlens::scene
