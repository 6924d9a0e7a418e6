// What a PNG or an SVG carries besides its picture, so that it can be opened as a scene.
#pragma once

#include "app/figure/figure.h"
#include "app/figure/reduced_scene.h"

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

/// "the headers a.h, b.h"
std::string header_list(const std::map<std::string, std::string>& headers);
/// "the picture rose.png at 76 × 62 pixels"; empty if no picture fills a buffer of the scene.
std::string picture_list(const scene::Scene& scene);
/// Whether the code is a built-in lesson's. Anyone who has Gridlens has such code already.
bool is_from_lesson(const scene::Scene& scene);

/// Keep one for all the pages of an export, because cutting the code down takes a compile or two.
class Carrier {
public:
    Carrier(Carry carry, const scene::Deck& deck, Control& control) : carry_(carry), deck_(deck), control_(control) {}

    Carried carried(const FigurePage& page, const Visible& visible);

private:
    /// A scene that is cut down to what a page needs.
    struct ReducedScene {
        Contents contents;
        std::optional<scene::Scene> scene;  ///< none if the page carries nothing
        std::vector<scene::Setup> setups;   ///< of the page's state, and then of the one beside it
    };
    ReducedScene cut_for(const FigurePage& page, const Visible& visible) const;

    Carry carry_;
    const scene::Deck& deck_;
    Control& control_;
    Runs cut_runs_;                               ///< of the last page
    std::map<std::set<u32>, ReducedScene> cuts_;  ///< of those runs, by the visible lines
};

}  // namespace gridlens::figure
