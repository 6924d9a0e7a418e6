// One source or header as tokens, with its preprocessor lines, and its text without the tokens that are left out.
#pragma once

#include <set>
#include <string>

#include "gpu/source/directives.h"

namespace gridlens::scene {

/// The comment in place of a line that a figure does not carry. A listing does not show it.
inline constexpr std::string_view left_out_line = "// (left out of the figure)";

/// The tokens point into the object, so it cannot be copied.
class SourceFile {
public:
    /// A preprocessor line, and its range among the file's tokens.
    struct Directive : source::Directive {
        std::size_t begin = 0, end = 0;
    };
    struct TokenState {
        std::size_t branch = 0;  ///< a branch runs from one conditional directive to the next
        bool is_taken = false;   ///< by the preprocessor
        bool is_kept = false;
    };

    /// `name` is empty for a scene's own code. Branches are numbered from `next_branch`, which is moved past them.
    SourceFile(std::string name, std::string text, std::size_t& next_branch);
    SourceFile(const SourceFile&) = delete;
    SourceFile& operator=(const SourceFile&) = delete;

    /// The file that an #include names, from the scene's folder.
    std::string path_of(const Directive& include) const;
    /// Whether the directive is an #include of an absolute path, or of a file outside the scene's folder.
    bool leaves_folder(const Directive& directive) const;

    /// The text, in which each branch starts by defining the macro `prefix` + its number.
    std::string probed_text(std::string_view prefix) const;

    /// The kept tokens in their places, and the comments on the `shown` lines. An emptied line becomes left_out_line,
    /// or an #error where it starts a branch that was not taken.
    std::string kept_text(const std::set<u32>& shown) const;

    const std::string name;
    const std::size_t first_branch;
    std::vector<source::Token> tokens;  ///< all but the comments
    std::vector<TokenState> states;     ///< beside the tokens
    std::vector<Directive> directives;

private:
    std::string kept_gap(std::size_t token, const std::set<u32>& shown) const;

    std::string text_;
};

}  // namespace gridlens::scene
