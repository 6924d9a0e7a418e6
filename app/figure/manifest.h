// How much a figure may carry besides its picture, and the account of what it does carry.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::figure {

enum class Carry : u8 {
    None,
    Shown,  ///< as State, but nothing where that takes a kernel which is not in the picture, or a program's data
    State,  ///< what redraws the page's own state: no other pin, no hidden answer, and only the code that it needs
    All,    ///< the whole scene
};
inline constexpr std::array<std::string_view, 4> carry_words = {"none", "shown", "state", "all"};

/// What one file carries.
struct Contents {
    std::string text;             ///< completes the sentence "The export carries"
    std::optional<Carry> enough;  ///< where the file cannot be opened as a scene: the choice with which it could
    bool operator==(const Contents&) const = default;
};

/// What the files of one export carry.
struct Manifest {
    std::vector<Contents> kinds;  ///< each once

    void add(const Contents& contents);
    /// Whole sentences.
    std::string text() const;
    /// The choice with which every file could be opened as a scene; none if nothing was withheld.
    std::optional<Carry> enough() const;
};

}  // namespace gridlens::figure
