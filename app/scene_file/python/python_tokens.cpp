#include "app/scene_file/python/python_tokens.h"

#include <algorithm>
#include <charconv>

#include "gpu/base/text.h"
#include "gpu/base/utf8.h"

namespace gridlens::scene_file::python {
namespace {

using source::Token;

std::string_view opening_quote(std::string_view text) {
    return text.substr(0, text.starts_with("\"\"\"") || text.starts_with("'''") ? 3 : 1);
}

// string = prefix quote (backslash any | any other character)* quote
Token string_token(std::string_view text, std::size_t prefix) {
    const std::string_view quote = opening_quote(text.substr(prefix));
    std::size_t end = prefix + quote.size();
    for (; end < text.size() && (quote.size() == 3 || text[end] != '\n'); end += text[end] == '\\' ? 2 : 1) {
        if (text.substr(end).starts_with(quote)) return {Token::Kind::Quoted, text.substr(0, end + quote.size())};
        if (text.substr(end).starts_with("\\\r\n")) ++end;
    }
    return {.kind = Token::Kind::Symbol, .text = text.substr(0, end), .is_unclosed = true};
}

Token next_python_token(std::string_view text, bool starts_statement) {
    if (text[0] == '#' || (starts_statement && (text[0] == '!' || text[0] == '%')))
        return {Token::Kind::Comment, text.substr(0, text.find('\n'))};
    const bool is_number = text[0] >= '0' && text[0] <= '9';
    std::size_t end = 0;
    while (end < text.size() && (source::is_name_character(text[end]) || (is_number && text[end] == '.'))) ++end;
    if (end < text.size() && (text[end] == '"' || text[end] == '\'') &&
        source::is_one_of(lowered(text.substr(0, end)), {"", "r", "u", "b", "f", "rb", "br", "rf", "fr"}))
        return string_token(text, end);
    if (end > 0) return {is_number ? Token::Kind::Number : Token::Kind::Name, text.substr(0, end)};
    const bool has_equals =
        text.substr(1).starts_with('=') && std::string_view("+-*/%&|^<>!=").find(text[0]) != std::string_view::npos;
    return {Token::Kind::Symbol, text.substr(0, has_equals ? 2 : 1)};
}

/// What the escape at the start of `text` stands for, and its length. A backslash that starts none stands for itself.
std::pair<std::string, std::size_t> escape_at(std::string_view text) {
    if (text.starts_with("\\\n") || text.starts_with("\\\r\n")) return {"", text.find('\n') + 1};
    constexpr std::string_view names = "\\'\"abfnrtv", meanings = "\\'\"\a\b\f\n\r\t\v";
    if (const std::size_t at = names.find(text[1]); at != std::string_view::npos) return {{meanings[at]}, 2};
    const std::size_t hex_digits = text[1] == 'x' ? 2 : text[1] == 'u' ? 4 : text[1] == 'U' ? 8 : 0;
    const std::string_view digits = hex_digits != 0 ? text.substr(2, hex_digits) : text.substr(1, 3);
    u32 code = 0;
    const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), code, hex_digits != 0 ? 16 : 8);
    if (read.ec != std::errc() || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return {"\\", 1};
    return {encode_utf8(char32_t{code}), read.ptr - text.data()};
}

}  // namespace

std::vector<Token> python_tokens(std::string_view cell) {
    std::vector<Token> tokens;
    int depth = 0;
    for (u32 line = 1; !cell.empty();) {
        const bool starts_statement = tokens.empty() || tokens.back().text == ";";
        std::size_t length = 1;
        if (cell.starts_with("\\\n") || cell.starts_with("\\\r\n")) {
            length = cell.find('\n') + 1;
        } else if (cell[0] == '\n') {
            if (depth == 0 && !starts_statement) tokens.push_back({Token::Kind::Symbol, ";", line});
        } else if (static_cast<u8>(cell[0]) > ' ') {
            Token token = next_python_token(cell, starts_statement);
            token.line = line;
            length = token.text.size();
            if (token.kind != Token::Kind::Comment) tokens.push_back(token);
            if (source::is_one_of(token.text, {"(", "[", "{"})) ++depth;
            if (source::is_one_of(token.text, {")", "]", "}"})) depth = std::max(depth - 1, 0);
        }
        line += static_cast<u32>(std::ranges::count(cell.substr(0, length), '\n'));
        cell.remove_prefix(length);
    }
    return tokens;
}

PythonString read_string(const Token& token, std::string_view cell, u32 literal) {
    const std::string prefix = lowered(token.text.substr(0, token.text.find_first_of("\"'")));
    const auto has = [&prefix](char letter) { return prefix.find(letter) != std::string::npos; };
    const std::string_view quote = opening_quote(token.text.substr(prefix.size()));
    PythonString string = {{.quote = std::string(quote), .is_raw = has('r'), .is_bytes = has('b')}, has('f')};
    const std::size_t close = token.end_in(cell) - quote.size();
    u32 line = token.line;
    for (std::size_t at = token.offset_in(cell) + prefix.size() + quote.size(); at < close;) {
        const std::string_view rest = cell.substr(at, close - at);
        const bool is_escape = !string.literal.is_raw && rest[0] == '\\' && rest.size() > 1;
        const auto [text, length] = is_escape ? escape_at(rest) : std::pair(std::string(1, rest[0]), std::size_t{1});
        for (const char value : text) {
            if (value == '\r') continue;
            string.letters.push_back({.value = value,
                                      .literal = literal,
                                      .line = line,
                                      .begin = static_cast<u32>(at),
                                      .end = static_cast<u32>(at + length)});
        }
        line += rest[length - 1] == '\n' ? 1 : 0;
        at += length;
    }
    return string;
}

std::string spelled(std::string_view text, const Literal& literal, const Letter& neighbour, bool escapes_quotes) {
    const bool escapes = literal.kind == Literal::Kind::String && !literal.is_raw;
    const bool is_one_line = literal.quote.size() == 1;
    std::string result;
    for (const char value : text) {
        if (escapes && (value == '\\' || (value == literal.quote[0] && (is_one_line || escapes_quotes))))
            result += '\\';
        if (value == '%' ? neighbour.doubles_percent : (value == '{' || value == '}') && neighbour.doubles_braces)
            result += value;
        if (value == '\n' && escapes && is_one_line) {
            result += "\\n";
        } else if (literal.is_bytes && !is_ascii(value)) {
            result += '?';  // Python would refuse the letter, and so the caller's check of the result does
        } else {
            result += value;
        }
        if (value == '\n' && literal.kind == Literal::Kind::Comments) result += "# ";
    }
    return result;
}

}  // namespace gridlens::scene_file::python
