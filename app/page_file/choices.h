// What the author of a page decides.
#pragma once

#include <functional>
#include <string>

#include "app/figure/figure.h"

namespace gridlens::page_file {

struct Choices {
    std::string title;  ///< empty for that of the only scene
    /// Shown is the code that the kernels need. State also allows a captured program's kernels, calls and data. All is
    /// the whole source, and what a program printed. None is taken as Shown, since a page cannot do with less.
    figure::Carry carry = figure::Carry::Shown;
    bool solutions = false;  ///< of exercises; `carry` has no say in this
};

/// Hears that `done` of `total` compiles of a stage have ended. Any thread may call it, but only one at a time.
using Progress = std::function<void(std::string_view stage, std::size_t done, std::size_t total)>;

}  // namespace gridlens::page_file
