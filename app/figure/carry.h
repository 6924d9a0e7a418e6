// What a PNG or an SVG carries besides its picture, so that it can be opened as a scene.
#pragma once

#include "app/figure/figure.h"
#include "app/scene/excerpt.h"

namespace gridlens::figure {

/// What of a page can be seen in the picture.
struct Visible {
    bool words = true;  ///< the caption, and a step's text
    bool code = true;
    std::set<u32> code_lines;  ///< those that are known to be in the picture
};

struct Carried {
    std::string scene_text;  ///< empty for nothing
    Contents contents;
};

/// Keep one for all the pages of an export, because cutting the code down takes a compile or two.
class Carrier {
public:
    Carrier(Carry carry, const scene::Deck& deck, Control& control) : carry_(carry), deck_(deck), control_(control) {}

    Carried carried(const Page& page, const Visible& visible);

private:
    Carried carried_state(const Page& page, const Visible& visible);

    Carry carry_;
    const scene::Deck& deck_;
    Control& control_;
    /// By the sources that were compiled, and the lines that are shown.
    std::map<std::pair<std::string, std::set<u32>>, std::optional<scene::Sources>> needed_;
};

}  // namespace gridlens::figure
