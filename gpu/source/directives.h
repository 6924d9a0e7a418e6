// A source's preprocessor lines, as they are written: no macro is expanded and no #if is judged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/source/tokens.h"

namespace gridlens::source {

struct Directive {
    std::vector<Token> tokens;  ///< from the # on, without comments
    u32 first_line = 0, last_line = 0;
    int depth = 0;  ///< how many conditionals enclose the line, not counting one that it is part of

    /// "define"
    std::string_view word() const { return text_at(tokens, 1); }
    /// The tokens after the word.
    Tokens operands() const;
    /// A macro's name, or an included file's name without its quotes or brackets.
    std::string_view argument() const;
    bool opens_conditional() const { return word().starts_with("if"); }
    /// Whether the line opens, continues or closes a conditional.
    bool is_conditional() const { return opens_conditional() || word().starts_with("el") || word() == "endif"; }
};

/// The directives point into the source.
std::vector<Directive> directives_in(std::string_view source);

struct Include {
    std::string name;
    u32 line = 0;
    bool quoted = false;       ///< "name", and not <name>
    bool conditional = false;  ///< the line stands under an #if
};

std::vector<Include> includes_in(std::string_view source);

}  // namespace gridlens::source
