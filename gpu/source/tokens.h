// CUDA C++ as tokens, without comments and preprocessor lines. It never fails: nvcc has already judged the text.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::source {

struct Token {
    enum class Kind : u8 { Name, Number, Quoted, Symbol };
    Kind kind = Kind::Symbol;
    std::string_view text;
    u32 line = 0;
};

using Tokens = std::span<const Token>;

struct Text {
    std::vector<Token> tokens;  ///< they point into the source
    /// Names that stand for one number all through the file: `#define TILE 16`, `constexpr int N = 8;`.
    std::map<std::string_view, std::string_view> constants;
};

Text read_text(std::string_view source);

/// The place after the token at `at` or, if it opens a bracket, after the one that closes it.
std::size_t past(Tokens tokens, std::size_t at);

/// The first place from `at` on that holds `wanted` outside all brackets; the size if there is none.
std::size_t find_outside(Tokens tokens, std::string_view wanted, std::size_t at = 0);

/// The place after the template arguments that open at `at`; `at` itself if that is no such list.
std::size_t past_template(Tokens tokens, std::size_t at);

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

}  // namespace gridlens::source
