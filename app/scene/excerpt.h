// A scene's code, cut down to what its kernels need and what a figure shows. Every line keeps its number.
#pragma once

#include <deque>

#include "app/scene/declarations.h"
#include "app/scene/source_file.h"
#include "gpu/ptx/module.h"

namespace gridlens::scene {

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
    std::optional<Sources> probed() const;

    /// Keeps what these kernels need. `probed` is compiled from probed(), or null where that gave none.
    void keep(const std::vector<std::string>& kernels, const ptx::Module* probed);

    /// Keeps every token on these lines of the code, whether or not a kernel needs it.
    void keep_lines(const std::set<u32>& lines);

    /// What is kept, with the comments on the `shown` lines of the code. A header that was not taken is absent.
    Sources text(const std::set<u32>& shown) const;

private:
    /// A declaration or a directive: what is kept or left out as a whole.
    struct Item {
        SourceFile* file = nullptr;
        std::vector<std::size_t> tokens;
        NameSet defines, needs;
        bool is_kept = false;                    ///< even if nothing names it
        std::vector<const SourceFile*> inserts;  ///< the headers that are included in its middle
    };
    std::vector<Item> items_of(SourceFile& file, const std::vector<bool>& taken, const NameSet& macros);
    SourceFile* included_file(const SourceFile& file, const SourceFile::Directive& include);

    std::deque<SourceFile> files_;  ///< the code, and then the headers
    std::set<const SourceFile*> taken_files_;
    std::size_t branches_ = 0;
};

}  // namespace gridlens::scene
