// A figure is a picture composed for a slide. This is what one is made from; app/cairo makes its file.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "app/course/passage.h"
#include "app/figure/sequence.h"
#include "app/picture/theme.h"
#include "app/run/frame.h"
#include "app/views/diagram.h"

namespace gridlens::figure {

struct Parts {
    bool threads = true, memory = true, code = true, arithmetic = true, legend = true, caption = true;
    bool named = false;  ///< the user chose these parts, so the text shrinks until the page holds them all
    bool operator==(const Parts&) const = default;
};

/// The size of words on a slide, and the range that a user may choose from. Code is 16/18 of it.
inline constexpr float slide_points = 18, fewest_points = 8, most_points = 32;
inline constexpr float fewest_seconds = 0.02F, most_seconds = 60;

/// The style of a slide on which a point is `scale` pixels. The numbers in cells may be as small as 12 points.
inline picture::Style for_slide(picture::Style style, float scale) {
    style.scale = scale;
    style.smallest_text = 12 * scale;
    style.smallest_words = slide_points * scale;
    style.sparse = true;
    return style;
}

inline constexpr u32 largest_side = 8192, smallest_width = 320, smallest_height = 180;

/// How much a figure may carry besides its picture.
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

    void add(const Contents& contents) {
        if (std::ranges::count(kinds, contents) == 0) kinds.push_back(contents);
    }
    /// Whole sentences.
    std::string text() const {
        if (kinds.size() == 1) return "The export carries " + kinds[0].text + '.';
        std::string text;
        for (const Contents& kind : kinds)
            text += (text.empty() ? "Some pages carry " : " Some pages carry ") + kind.text + '.';
        return text;
    }
    /// The choice with which every file could be opened as a scene; none if nothing was withheld.
    std::optional<Carry> enough() const {
        return kinds.empty() ? std::nullopt : std::ranges::max(kinds, {}, &Contents::enough).enough;
    }
};

struct Options {
    u32 width = 1920, height = 1080;
    bool tight = false;  ///< cut down to what is drawn, so the size is an upper bound
    bool transparent = false;
    bool bare = false;           ///< only the picture: no launch above it, no footer and no margin; see bare_options()
    bool editable_text = false;  ///< an SVG has text in place of outlines
    float points = slide_points;
    float seconds = 1;  ///< for which a GIF shows each page
    Parts parts;
    picture::Theme theme = picture::theme_of(picture::ThemeKind::Light);
    Carry carry = Carry::Shown;
    views::Timing timing = views::Timing::Unasked;
    /// The width of text at size 1. A painter that has more than the embedded fonts puts its own measure here.
    float (*measure)(std::string_view, picture::Font) = resources::embedded_text_width;

    picture::Style style(float scale) const {
        return {.theme = theme, .scale = scale, .smallest_text = 11, .measure = measure};
    }
    /// A page is laid out with two units to a point.
    picture::Style slide_style() const { return for_slide(style(1), 2); }
    bool operator==(const Options&) const = default;
};

/// The options, changed to draw only the picture.
inline Options bare_options(Options options) {
    options.bare = true;
    options.parts = {options.parts.threads, options.parts.memory, false, false, false, false};
    return options;
}

struct FigurePage {
    scene::Slide slide;  ///< for its caption, and to be carried in a PNG or an SVG
    run::Frame frame;
    std::optional<run::Frame> beside;
    std::shared_ptr<const views::Diagram> diagram, diagram_beside;  ///< where their subject is a hardware view
    course::Passage passage;                                        ///< of a lesson's step
    std::string setting;  ///< "n = 12", where the pages go through a slider's values
};

}  // namespace gridlens::figure
