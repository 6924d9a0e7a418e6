// PTX text as tokens, read one at a time. Every complaint names the line of PTX.
#pragma once

#include <string_view>

#include "gpu/base/numbers.h"

namespace gridlens::ptx {

struct Token {
    enum class Kind : u8 {
        Word,    ///< ld, %r1, $L__tmp0
        Dotted,  ///< .reg, .f32, .L1::no_allocate
        Number,
        String,  ///< with its quotes
        Symbol,
        End,
    };
    Kind kind = Kind::End;
    std::string_view text;
};

/// A copy of a lexer keeps its place, which allows looking ahead. The text must outlive the lexer.
class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) { advance(); }

    const Token& peek() const { return token_; }
    bool at(std::string_view text) const { return token_.text == text; }
    bool at(Token::Kind kind) const { return token_.kind == kind; }

    Token take();
    bool accept(std::string_view text);
    void expect(std::string_view text);
    std::string_view expect(Token::Kind kind, std::string_view what);

    /// The text from the start of `first` to the end of the last token taken.
    std::string_view since(const Token& first) const {
        return text_.substr(0, taken_end_).substr(first.text.data() - text_.data());
    }

    /// Throws Unsupported.
    [[noreturn]] void fail(std::string_view expected) const;

private:
    void advance();
    void skip_blanks();
    void scan_number();
    void scan_string();
    char ahead(std::size_t distance = 0) const { return at_ + distance < text_.size() ? text_[at_ + distance] : '\0'; }

    std::string_view text_;
    std::size_t at_ = 0, taken_end_ = 0;
    Token token_;
};

}  // namespace gridlens::ptx
