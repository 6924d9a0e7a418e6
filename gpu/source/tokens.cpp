#include "gpu/source/tokens.h"

#include <algorithm>
#include <optional>
#include <string>

namespace gridlens::source {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The length of the backslash and line end that `text` starts with; 0 if it starts otherwise.
std::size_t splice_length(std::string_view text) {
    return text.starts_with("\\\n") ? 2 : text.starts_with("\\\r\n") ? 3 : 0;
}

/// The length of the blank or the line splice that `text` starts with. A byte order mark is a blank.
std::size_t gap_length(std::string_view text) {
    if (static_cast<u8>(text[0]) <= ' ') return 1;
    return text.starts_with("\xEF\xBB\xBF") ? 3 : splice_length(text);
}

/// A token that runs through the first `closer` from `from` on, or to the end of the text.
Token through(Token::Kind kind, std::string_view text, std::size_t from, std::string_view closer) {
    const std::size_t close = text.find(closer, from);
    if (close == std::string_view::npos) return {.kind = kind, .text = text, .is_unclosed = true};
    return {kind, text.substr(0, close + closer.size())};
}

Token line_comment(std::string_view text) {
    std::size_t end = 2;
    while (end < text.size() && text[end] != '\n') end += std::max<std::size_t>(splice_length(text.substr(end)), 1);
    return {Token::Kind::Comment, text.substr(0, end)};
}

// quoted = quote (escape | splice | any other character but a newline)* quote
Token quoted_token(std::string_view text) {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0] && text[end] != '\n')
        end += text[end] == '\\' ? std::max<std::size_t>(splice_length(text.substr(end)), 2) : 1;
    const bool is_closed = end < text.size() && text[end] == text[0];
    return {.kind = Token::Kind::Quoted, .text = text.substr(0, is_closed ? end + 1 : end), .is_unclosed = !is_closed};
}

// raw = prefix '"' delimiter "(" ... ")" delimiter '"'
std::optional<Token> raw_string(std::string_view text, std::size_t quote) {
    constexpr std::size_t longest_delimiter = 16;
    if (!text.substr(quote).starts_with('"') || !is_one_of(text.substr(0, quote), {"R", "LR", "uR", "UR", "u8R"}))
        return std::nullopt;
    const std::string_view head = text.substr(quote + 1, longest_delimiter + 1);
    const std::size_t open = head.find_first_of("() \\\t\n");
    if (open == std::string_view::npos || head[open] != '(') return std::nullopt;
    return through(Token::Kind::Quoted, text, quote + open + 2, ')' + std::string(head.substr(0, open)) + '"');
}

// number = "."? digit (letter | digit | "." | "'" | ("e" | "p") sign)*
Token number_token(std::string_view text) {
    const char exponent = text.starts_with("0x") || text.starts_with("0X") ? 'p' : 'e';
    std::size_t end = 1;
    for (; end < text.size(); ++end) {
        const char c = text[end];
        const bool is_sign = (c == '-' || c == '+') && (text[end - 1] | ' ') == exponent;
        if (!is_name_character(c) && c != '.' && c != '\'' && !is_sign) break;
    }
    return {Token::Kind::Number, text.substr(0, end)};
}

}  // namespace

u32 Token::last_line() const { return line + static_cast<u32>(std::ranges::count(text, '\n')); }

Token first_token(std::string_view text) {
    if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) return number_token(text);
    if (is_name_character(text[0])) {
        const std::size_t end = std::ranges::find_if_not(text, is_name_character) - text.begin();
        return raw_string(text, end).value_or(Token{Token::Kind::Name, text.substr(0, end)});
    }
    if (text[0] == '"' || text[0] == '\'') return quoted_token(text);
    if (text.starts_with("//")) return line_comment(text);
    if (text.starts_with("/*")) return through(Token::Kind::Comment, text, 2, "*/");
    for (const std::string_view sign : {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
                                        "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "->", "::"}) {
        if (text.starts_with(sign)) return {Token::Kind::Symbol, text.substr(0, sign.size())};
    }
    return {Token::Kind::Symbol, text.substr(0, 1)};
}

std::vector<Token> all_tokens(std::string_view source) {
    std::vector<Token> tokens;
    std::size_t line_start = 0;  // the first token of the line, which splices and comments may lengthen
    bool line_has_code = false;
    for (u32 line = 1, directive = 0, directives = 0; !source.empty();) {
        if (source[0] == '\n') {
            line_start = tokens.size();
            line_has_code = false;
            directive = 0;
        }
        std::size_t length = gap_length(source);
        if (length == 0) {
            Token token = first_token(source);
            if (token.text == "#" && !line_has_code) {
                directive = ++directives;
                for (Token& comment : std::span(tokens).subspan(line_start)) comment.directive = directive;
            }
            line_has_code |= token.kind != Token::Kind::Comment;
            token.line = line;
            token.directive = directive;
            length = tokens.emplace_back(token).text.size();
        }
        line += static_cast<u32>(std::ranges::count(source.substr(0, length), '\n'));
        source.remove_prefix(length);
    }
    return tokens;
}

std::vector<Token> code_tokens(std::string_view source) {
    std::vector<Token> tokens = all_tokens(source);
    std::erase_if(tokens,
                  [](const Token& token) { return token.kind == Token::Kind::Comment || token.directive != 0; });
    return tokens;
}

bool is_name_character(char c) {
    return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || is_digit(c) || c == '_' || static_cast<u8>(c) >= 0x80;
}

bool is_name(std::string_view text) {
    return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_character);
}

bool has_name(std::string_view source, std::string_view name) { return mentions(all_tokens(source), {name}); }

std::string_view line_text(std::string_view source, u32 line) {
    if (line == 0) return {};
    for (; line > 1 && !source.empty(); --line)
        source.remove_prefix(std::min(source.find('\n'), source.size() - 1) + 1);
    return source.substr(0, source.find('\n'));
}

std::string_view text_at(Tokens tokens, std::size_t at) { return at < tokens.size() ? tokens[at].text : ""; }

bool is_name_at(Tokens tokens, std::size_t at) { return at < tokens.size() && tokens[at].kind == Token::Kind::Name; }

std::string_view text_of(Tokens tokens) {
    if (tokens.empty()) return {};
    return {tokens.front().text.begin(), tokens.back().text.end()};
}

bool mentions(Tokens tokens, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(tokens, [&](const Token& token) { return is_one_of(token.text, words); });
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

Tokens inside(Tokens tokens, std::size_t open) {
    if (open >= tokens.size()) return {};
    const Tokens rest = tokens.subspan(open + 1);
    std::size_t close = 0;
    while (close < rest.size() && !is_one_of(rest[close].text, {")", "]", "}"})) close = past(rest, close);
    return rest.first(close);
}

std::size_t find_outside(Tokens tokens, std::string_view wanted, std::size_t at) {
    while (at < tokens.size() && tokens[at].text != wanted) at = past(tokens, at);
    return std::min(at, tokens.size());
}

std::vector<Tokens> split_outside(Tokens tokens, std::string_view separator) {
    std::vector<Tokens> parts;
    for (std::size_t at = 0; at < tokens.size(); at += parts.back().size() + 1)
        parts.push_back(tokens.subspan(at, find_outside(tokens, separator, at) - at));
    return parts;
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
