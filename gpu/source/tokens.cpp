#include "gpu/source/tokens.h"

#include <algorithm>
#include <set>

namespace gridlens::source {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || static_cast<u8>(c) >= 0x80; }

/// The length of the blank, comment or spliced line end that `rest` starts with.
std::size_t gap_length(std::string_view rest) {
    for (const std::string_view gap : {" ", "\t", "\r", "\f", "\\\n", "\\\r\n", "\xEF\xBB\xBF"}) {
        if (rest.starts_with(gap)) return gap.size();
    }
    if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
    return rest.starts_with("/*") ? std::min(rest.find("*/", 2), rest.size() - 2) + 2 : 0;
}

Token first_token(std::string_view rest, u32 line) {
    std::size_t end = 1;
    const auto at = [&](std::size_t place) { return place < rest.size() ? rest[place] : '\n'; };
    if (is_digit(rest[0]) || (rest[0] == '.' && is_digit(at(1)))) {
        while (is_digit(at(end)) || is_letter(at(end)) || at(end) == '.' || at(end) == '\'' ||
               ((at(end) == '-' || at(end) == '+') && (at(end - 1) | ' ') == 'e')) {
            ++end;
        }
        return {Token::Kind::Number, rest.substr(0, end), line};
    }
    if (is_letter(rest[0])) {
        while (is_letter(at(end)) || is_digit(at(end))) ++end;
        return {Token::Kind::Name, rest.substr(0, end), line};
    }
    if (rest[0] == '"' || rest[0] == '\'') {
        while (at(end) != rest[0] && at(end) != '\n') end += at(end) == '\\' ? 2 : 1;
        return {Token::Kind::Quoted, rest.substr(0, at(end) == '\n' ? end : end + 1), line};
    }
    for (const std::string_view sign : {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
                                        "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "->", "::"}) {
        if (rest.starts_with(sign)) return {Token::Kind::Symbol, rest.substr(0, sign.size()), line};
    }
    return {Token::Kind::Symbol, rest.substr(0, 1), line};
}

/// Collects the names that are given a number exactly once, and under no #if.
class Constants {
public:
    void read_directive(Tokens words) {
        if (words.size() < 2) return;
        if (words[1].text.starts_with("if")) ++conditions_;
        if (words[1].text == "endif") --conditions_;
        if (words.size() < 3 || !is_one_of(words[1].text, {"define", "undef"})) return;
        note(words[2].text, words.size() == 4 && words[3].kind == Token::Kind::Number ? words[3].text : "");
    }

    /// Looks at the last of the tokens so far.
    void read_code(Tokens tokens) {
        const auto back = [&](std::size_t count) {
            return count < tokens.size() ? tokens[tokens.size() - 1 - count] : Token{};
        };
        braces_ += back(0).text == "{" ? 1 : back(0).text == "}" ? -1 : 0;
        if (back(3).kind != Token::Kind::Name || back(2).text != "=") return;
        const bool constant = braces_ == 0 && is_one_of(back(5).text, {"const", "constexpr"}) &&
                              back(1).kind == Token::Kind::Number && back(0).text == ";";
        note(back(3).text, constant ? back(1).text : "");
    }

    std::map<std::string_view, std::string_view> values;

private:
    void note(std::string_view name, std::string_view number) {
        values.erase(name);
        if (seen_.insert(name).second && conditions_ == 0 && !number.empty()) values[name] = number;
    }

    std::set<std::string_view> seen_;
    int conditions_ = 0, braces_ = 0;
};

}  // namespace

Text read_text(std::string_view source) {
    Text text;
    Constants constants;
    std::vector<Token> directive;
    for (u32 line = 1; !source.empty();) {
        std::size_t length = gap_length(source);
        if (source[0] == '\n') {
            length = 1;
            constants.read_directive(directive);
            directive.clear();
        } else if (length == 0) {
            const Token token = first_token(source, line);
            length = token.text.size();
            (token.text == "#" || !directive.empty() ? directive : text.tokens).push_back(token);
            if (directive.empty()) constants.read_code(text.tokens);
        }
        line += static_cast<u32>(std::ranges::count(source.substr(0, length), '\n'));
        source.remove_prefix(length);
    }
    text.constants = std::move(constants.values);
    return text;
}

std::size_t past(Tokens tokens, std::size_t at) {
    for (int depth = 0; at < tokens.size();) {
        const std::string_view text = tokens[at++].text;
        if (is_one_of(text, {"(", "[", "{"})) ++depth;
        if (is_one_of(text, {")", "]", "}"})) --depth;
        if (depth <= 0) break;
    }
    return at;
}

std::size_t find_outside(Tokens tokens, std::string_view wanted, std::size_t at) {
    while (at < tokens.size() && tokens[at].text != wanted) at = past(tokens, at);
    return std::min(at, tokens.size());
}

std::size_t past_template(Tokens tokens, std::size_t at) {
    if (at >= tokens.size() || tokens[at].text != "<") return at;
    int depth = 0;
    for (std::size_t end = at; end < tokens.size(); ++end) {
        const Token& token = tokens[end];
        if (token.kind == Token::Kind::Symbol && !is_one_of(token.text, {"<", ">", ">>", ",", "*", "&", "::"})) break;
        depth += token.text == "<" ? 1 : token.text == ">" ? -1 : token.text == ">>" ? -2 : 0;
        if (depth == 0) return end + 1;
        if (depth < 0) break;
    }
    return at;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

}  // namespace gridlens::source
