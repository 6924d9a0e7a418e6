// One source or header as tokens, with its preprocessor lines, and its text without the tokens that are left out.
#pragma once

#include <set>
#include <string>

#include "gpu/source/tokens.h"

namespace gridlens::scene {

/// It stands for a line that a figure does not carry. A listing does not show it.
inline constexpr std::string_view left_out_line = "// (left out of the figure)";

/// Its tokens point into it, so it cannot be copied.
class SourceFile {
public:
    /// A preprocessor line, as a range of tokens.
    struct Directive {
        std::size_t begin = 0, end = 0;
        std::string_view word;      ///< "define"
        std::string_view argument;  ///< a macro's name, or an included file's without its quotes
        bool is_conditional() const;
    };
    struct TokenState {
        std::size_t branch = 0;  ///< a branch runs from one conditional directive to the next
        bool in_directive = false;
        bool is_taken = false;  ///< by the preprocessor
        bool is_kept = false;
    };

    /// `name` is empty for a scene's own code. Branches are numbered from `next_branch`, which is moved past them.
    SourceFile(std::string name, std::string text, std::size_t& next_branch);
    SourceFile(const SourceFile&) = delete;
    SourceFile& operator=(const SourceFile&) = delete;

    /// The file that an #include names, from the scene's folder.
    std::string path_of(const Directive& include) const;
    /// Whether it is an #include of an absolute path, or of a file outside the scene's folder.
    bool leaves_folder(const Directive& directive) const;

    /// The text, in which each branch starts by defining the macro `prefix` + its number.
    std::string probed_text(std::string_view prefix) const;

    /// The kept tokens in their places, and the comments on the `shown` lines. An emptied line becomes left_out_line,
    /// or an #error where it starts a branch that was not taken.
    std::string kept_text(const std::set<u32>& shown) const;

    const std::string name;
    const std::size_t first_branch;
    std::vector<source::Token> tokens;
    std::vector<TokenState> states;  ///< beside the tokens
    std::vector<Directive> directives;

private:
    std::size_t start_of(std::size_t token) const;
    std::size_t end_of(std::size_t token) const { return start_of(token) + tokens[token].text.size(); }
    std::string_view gap_before(std::size_t token) const;
    bool continues_directive(std::size_t token) const;
    std::string kept_gap(std::size_t token, const std::set<u32>& shown) const;

    std::string text_;
    std::string tokenised_;  ///< the text with @ for #, so that the tokeniser keeps preprocessor lines
};

}  // namespace gridlens::scene
