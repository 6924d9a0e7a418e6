// A picture as a list of marks, in the order of painting. The window and the figures each know how to paint one.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "app/picture/sheet.h"
#include "app/picture/theme.h"
#include "app/resources/fonts.h"

namespace gridlens::picture {

using resources::Font;

/// A stroke is centred on the edge.
struct Box {
    Rect rect;
    Colour fill, stroke;
    float radius = 0, line = 1;
};

/// A filled path is convex.
struct Path {
    std::vector<Point> points;
    Colour fill, stroke;
    float line = 1;
};

/// One line. `at` is its left end, on the baseline; `size` is the em, in pixels.
struct Text {
    std::string text;
    Point at;
    Font font = Font::Text;
    float size = 14;
    Colour colour;
};

/// The cells of a sheet: at each crossing of bands, what cell_marks() gives for its code.
struct CellField {
    std::shared_ptr<const Sheet> sheet;
    Bands bands;
    Rect viewport;

    /// The part of the viewport that has cells; empty if none is in view.
    Rect area() const {
        const auto& [merge, columns, rows] = bands;
        if (columns.empty() || rows.empty()) return {};
        return viewport.clipped({columns.front().from, rows.front().from, columns.back().to, rows.back().to});
    }
};

/// Cells of given colours: one for each crossing of bands, row by row.
struct ColourField {
    Rect rect;  ///< the bands are cut to this
    Bands bands;
    std::shared_ptr<const std::vector<Colour>> colours;

    /// `rect` on whole pixels, at so many pixels a unit.
    Rect pixel_rect(float density) const;
    /// Those pixels as 0xAARRGGBB, top row first. `gap` is between the bands, and where a cell has no colour.
    std::vector<u32> pixels(float density, Colour gap) const;
    bool operator==(const ColourField&) const = default;
};

/// Marks between these two are cut to the rectangle. They nest.
struct Clip {
    Rect rect;
};
struct Unclip {};

using Mark = std::variant<Box, Path, Text, CellField, ColourField, Clip, Unclip>;

struct Drawing : std::vector<Mark> {
    using vector::vector;

    void fill(const Rect& rect, Colour colour, float radius = 0) { emplace_back(Box{rect, colour, {}, radius}); }
    void outline(const Rect& rect, Colour colour, float radius, float width) {
        emplace_back(Box{rect, {}, colour, radius, width});
    }
    void line(std::vector<Point> points, Colour colour, float width) {
        emplace_back(Path{std::move(points), {}, colour, width});
    }
};

/// Text in one font and one colour.
struct Run {
    std::string text;
    Font font = Font::Text;
    Colour colour;
};

struct Style {
    Theme theme;
    float scale = 1;          ///< pixels for each unit of a layout that was designed at 1
    float smallest_text = 9;  ///< in pixels; a label that would be smaller is left out
    float smallest_cell = 2;  ///< in pixels; smaller cells merge
    /// The width of a line of text at size 1.
    std::function<float(std::string_view, Font)> measure;

    /// The size that text is really set in, where a painter has only some sizes. May be empty.
    std::function<float(float, Font)> painted_size;

    /// In pixels: the least that text_size() gives. On a slide, words are larger than the labels of cells need be.
    float smallest_words = 0;
    /// For a slide or a projector: whatever does not serve the point is left out.
    bool sparse = false;

    Run plain(std::string text) const { return {std::move(text), Font::Text, theme.ink}; }
    Run muted(std::string text) const { return {std::move(text), Font::Text, theme.muted}; }
    Run bold(std::string text) const { return {std::move(text), Font::TextBold, theme.ink}; }
    Run code(std::string text) const { return {std::move(text), Font::Code, theme.ink}; }

    float px(float units) const { return units * scale; }
    float text_size(float units) const { return std::max({units * scale, smallest_text, smallest_words}); }
    float width(std::string_view text, Font font, float size) const {
        return measure(text, font) * (painted_size ? painted_size(size, font) : size);
    }
};

/// One cell's shape, without its label.
void cell_marks(Drawing& drawing, CellCode code, const Rect& rect, const Theme& theme);

}  // namespace gridlens::picture
