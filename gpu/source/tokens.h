// The one tokeniser for CUDA C++. It takes any text, even one line or a fragment, and never fails.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::source {

struct Token {
    enum class Kind : u8 {
        Name,
        Number,
        Quoted,  ///< a string, a raw string or a character, with its quotes
        Symbol,  ///< the longest operator that fits, so "<<<" is "<<" and "<"
        Comment,
    };
    Kind kind = Kind::Symbol;
    std::string_view text;     ///< points into the source, which must outlive the token
    u32 line = 0;              ///< where the token starts, from 1
    u32 directive = 0;         ///< which preprocessor line the token is part of, from 1; 0 in ordinary code
    bool is_unclosed = false;  ///< a string or a block comment whose end is missing

    u32 last_line() const;
    std::size_t offset_in(std::string_view source) const { return text.data() - source.data(); }
    std::size_t end_in(std::string_view source) const { return offset_in(source) + text.size(); }
};

using Tokens = std::span<const Token>;

/// The token that `text` starts with, which must not be empty. A blank counts as a Symbol.
Token first_token(std::string_view text);

/// Every token, with comments and preprocessor lines. Only blanks and line splices lie between them.
std::vector<Token> all_tokens(std::string_view source);

/// The tokens outside comments and preprocessor lines.
std::vector<Token> code_tokens(std::string_view source);

/// A letter, a digit, an underscore, or a byte of a character beyond ASCII.
bool is_name_character(char c);

/// Whether all of `text` is one name.
bool is_name(std::string_view text);

/// Whether `name` stands in the source as a whole name, outside comments and strings.
bool has_name(std::string_view source, std::string_view name);

/// Line `line` of the source, from 1, without its newline. Empty if there is no such line.
std::string_view line_text(std::string_view source, u32 line);

/// The text of the token at `at`. Empty if `at` is out of range, as one before the first is.
std::string_view text_at(Tokens tokens, std::size_t at);
bool is_name_at(Tokens tokens, std::size_t at);

/// The source from the first token to the last, as it is written.
std::string_view text_of(Tokens tokens);

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

/// Whether any token is one of `words`.
bool mentions(Tokens tokens, std::initializer_list<std::string_view> words);

/// The place after the token at `at` or, if it opens a bracket, after the one that closes it.
std::size_t past(Tokens tokens, std::size_t at);

/// The tokens between the bracket at `open` and the one that closes it, or the end if none does.
Tokens inside(Tokens tokens, std::size_t open);

/// The first place from `at` on that holds `wanted` outside all brackets; the size if there is none.
std::size_t find_outside(Tokens tokens, std::string_view wanted, std::size_t at = 0);

/// The parts between the separators that stand outside all brackets. A separator at the end opens no part.
std::vector<Tokens> split_outside(Tokens tokens, std::string_view separator);

/// The place after the template arguments that open at `at`; `at` itself if that is no such list.
std::size_t past_template(Tokens tokens, std::size_t at);

}  // namespace gridlens::source
