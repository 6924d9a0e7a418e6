#include "gpu/ptx/lexer.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/error.h"

namespace gridlens::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word(char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }

}  // namespace

Token Lexer::take() {
    if (at(Token::Kind::End)) fail("more text");
    const Token taken = token_;
    taken_end_ = at_;
    advance();
    return taken;
}

bool Lexer::accept(std::string_view text) {
    if (!at(text)) return false;
    take();
    return true;
}

void Lexer::expect(std::string_view text) {
    if (!accept(text)) fail(fmt::format("'{}'", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
    if (!at(kind)) fail(what);
    return take().text;
}

void Lexer::fail(std::string_view expected) const {
    const std::string_view before = text_.substr(0, token_.text.data() - text_.data());
    const std::string found = at(Token::Kind::End) ? "the end" : fmt::format("{:?}", token_.text.substr(0, 60));
    throw Unsupported(fmt::format("Gridlens cannot read line {} of the PTX: expected {}, found {}.",
                                  std::ranges::count(before, '\n') + 1, expected, found));
}

void Lexer::skip_blanks() {
    for (;;) {
        const char c = ahead();
        if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
            ++at_;
        } else if (c == '/' && ahead(1) == '/') {
            at_ = std::min(text_.find('\n', at_), text_.size());
        } else if (c == '/' && ahead(1) == '*') {
            const std::size_t end = text_.find("*/", at_ + 2);
            at_ = end == std::string_view::npos ? text_.size() : end + 2;
        } else {
            return;
        }
    }
}

void Lexer::scan_number() {
    // Only a decimal has an exponent: the E in 0x1E+2 is a digit.
    const bool decimal = ahead() != '0' || std::string_view("xXfFdD").find(ahead(1)) == std::string_view::npos;
    while (is_word(ahead()) || ahead() == '.') {
        const bool exponent = decimal && (ahead() == 'e' || ahead() == 'E');
        at_ += exponent && (ahead(1) == '-' || ahead(1) == '+') ? 2 : 1;
    }
}

void Lexer::scan_string() {
    for (++at_; at_ < text_.size() && ahead() != '"';) at_ += ahead() == '\\' ? 2 : 1;
    if (at_ >= text_.size()) {
        token_ = {Token::Kind::End, text_.substr(text_.size())};
        fail("the end of a string");
    }
    ++at_;
}

void Lexer::advance() {
    skip_blanks();
    const std::size_t start = at_;
    Token::Kind kind = Token::Kind::Symbol;
    const char c = ahead();
    if (at_ == text_.size()) {
        kind = Token::Kind::End;
    } else if (is_digit(c)) {
        kind = Token::Kind::Number;
        scan_number();
    } else if (is_word(c) || (c == '%' && is_word(ahead(1)))) {
        kind = Token::Kind::Word;
        for (++at_; is_word(ahead());) ++at_;
    } else if (c == '.' && is_word(ahead(1))) {
        kind = Token::Kind::Dotted;
        for (++at_; is_word(ahead()) || (ahead() == ':' && ahead(1) == ':');) at_ += ahead() == ':' ? 2 : 1;
    } else if (c == '"') {
        kind = Token::Kind::String;
        scan_string();
    } else {
        at_ += (c == '<' || c == '>') && ahead(1) == c ? 2 : 1;
    }
    token_ = {kind, text_.substr(start, at_ - start)};
}

}  // namespace gridlens::ptx
