// A scene's code, cut down to what its kernels need and what a figure shows. Every line keeps its number.
#pragma once

#include <deque>
#include <set>
#include <string>

#include "gpu/ptx/module.h"
#include "gpu/source/declarations.h"
#include "gpu/source/directives.h"

namespace gridlens::scene {

/// The comment in place of a line that a figure does not carry. A listing does not show it.
inline constexpr std::string_view left_out_line = "// (left out of the figure)";

/// What a source keeps around its probes. Code that does not compile can be probed only by its directives.
enum class Probe : u8 { WholeText, Directives };

/// One source or header as tokens, each kept or left out. The tokens point into the object, so it cannot be copied.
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

    const std::string& text() const { return text_; }

    /// The file that an #include names, from the scene's folder.
    std::string path_of(const Directive& include) const;
    /// Whether the directive is an #include of an absolute path, or of a file outside the scene's folder.
    bool leaves_folder(const Directive& directive) const;

    /// The text, in which each branch starts by defining the macro `prefix` + its number.
    std::string probed_text(std::string_view prefix, Probe probe) const;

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

struct Sources {
    std::string code;
    std::map<std::string, std::string> headers;  ///< as in Scene
    bool operator==(const Sources&) const = default;
};

/// An excerpt keeps nothing until keep() or keep_lines() is called.
class Excerpt {
public:
    explicit Excerpt(const Sources& sources);

    /// The sources with probes in them, from which keep() learns what the preprocessor took. None if it takes all.
    std::optional<Sources> probed(Probe probe = Probe::WholeText) const;

    /// Keeps what these kernels need. `probed` is compiled from probed(), or null where that gave none.
    void keep(const std::vector<std::string>& kernels, const ptx::Module* probed);

    /// Keeps every token on these lines of the code, whether or not a kernel needs it.
    void keep_lines(const std::set<u32>& lines);

    /// The lines of the code that have kept tokens, and those of the comments in a kept declaration or right above it.
    std::set<u32> kept_lines() const;

    /// What is kept, with the comments on the `shown` lines of the code. A header that was not taken is absent.
    Sources text(const std::set<u32>& shown) const;

private:
    /// A declaration or a directive: what is kept or left out as a whole.
    struct Item {
        SourceFile* file = nullptr;
        std::vector<std::size_t> tokens;
        source::NameSet defines, needs;
        bool is_kept = false;                    ///< even if nothing names it
        std::vector<const SourceFile*> inserts;  ///< the headers that are included in its middle
    };
    std::vector<Item> items_of(SourceFile& file, const std::vector<bool>& taken, const source::NameSet& macros);
    SourceFile* included_file(const SourceFile& file, const SourceFile::Directive& include);

    std::deque<SourceFile> files_;  ///< the code, and then the headers
    std::set<const SourceFile*> taken_files_;
    std::size_t branches_ = 0;
};

}  // namespace gridlens::scene
