// The few lines of code that a slide has room for, and their card.
#pragma once

#include "app/figure/cards.h"

namespace gridlens::figure {

/// The kernel of a frame, with the functions that it ran. Beside a state with other code, only the lines that differ.
class CodeExcerpt {
public:
    /// The excerpt refers to the side's frame.
    explicit CodeExcerpt(const Side& side);

    /// Whether some line is the point: a marked line, one that a finding cites, or one that the other state lacks.
    bool has_focus() const { return has_focus_; }
    /// The width of a card in which no statement wraps.
    float width(const picture::Style& style) const;
    /// The height of a card with at most this many lines.
    float height(const picture::Style& style, float card_width, std::size_t most_lines) const;

    /// Draws as many lines around the focus as `room` holds, and gives their numbers in the source file.
    std::vector<u32> draw(picture::Drawing& drawing, const picture::Style& style, const picture::Rect& room) const;
    /// The height that draw() takes.
    float height_in(const picture::Style& style, const picture::Rect& room) const;

private:
    struct Line {
        u32 number = 0;
        std::string text;  ///< without its indentation
        std::size_t indent = 0;
        bool starts_in_comment = false;
    };
    /// The lines from `first` up to `end`.
    struct Window {
        std::size_t first = 0, end = 0;
    };

    CodeExcerpt(const run::Frame& frame, u32 main_line);
    void keep_differences(const CodeExcerpt& other);
    Window window_of(std::size_t count) const;
    Window window_in(const picture::Style& style, const picture::Rect& room) const;
    picture::Run tag_of(std::size_t at, const picture::Style& style) const;
    float widest(const picture::Style& style, Window window, Window measured) const;
    float draw_window(picture::Drawing& drawing, const picture::Style& style, picture::Spot spot, Window window) const;

    const run::Frame& frame_;
    std::vector<Line> lines_;
    Window body_;            ///< the kernel without its signature and its closing brace
    std::size_t focus_ = 0;  ///< the line that every window holds
    u32 marked_ = 0;
    bool has_focus_ = false, calls_functions_ = false;
};

}  // namespace gridlens::figure
