// The pieces that the hardware views are drawn from. Those that take `area` by reference cut their room off it.
#pragma once

#include "app/picture/typeset.h"
#include "app/views/diagram.h"
#include "gpu/model/scale.h"

namespace gridlens::views {

using picture::Align, picture::Box, picture::Colour, picture::Drawing, picture::Font, picture::ink_on_hue,
    picture::Path, picture::Point, picture::Rect, picture::Run, picture::Style, picture::Theme;

/// What a click on a hotspot does.
using Action = std::function<void(scene::State&)>;

/// A diagram that only says why there is nothing to show.
std::shared_ptr<const Diagram> remark(std::string text, std::vector<ViewControl> controls = {});

/// The text, or a question mark while the answers are hidden.
std::string answer(const run::Frame& frame, std::string text);

/// The launch rank of a warp's first thread.
inline u64 first_thread(const run::Frame& frame, const Tick& warp) {
    return warp.block * frame.outcome->shape().block.count() + u64{warp.warp} * warp_size;
}

/// The block and the warp of focused_thread().
std::optional<Tick> focused_warp(const run::Frame& frame);

/// "warp 1 of block (5, 2)"
std::string warp_text(const run::Frame& frame, u32 block, u32 warp);

/// For a hotspot: selects the thread of this launch rank.
Action choosing_thread(const run::Frame& frame, u64 thread);

/// For a hotspot: selects the first thread of a block, or of one of its warps.
inline auto choosing_block(const run::Frame& frame, u32 block, u32 warp = 0) {
    return choosing_thread(frame, first_thread(frame, {block, warp}));
}

/// The colour that the main picture gives a block.
Colour block_colour(const run::Frame& frame, u64 block_rank, const Theme& theme);

/// The part of `rect` from `from` to `to`, of `parts` equal parts.
Rect across(const Rect& rect, u64 from, u64 to, u64 parts);
Rect down(const Rect& rect, u64 from, u64 to, u64 parts);

/// The square that reaches `radius` to each side of a point.
inline Rect around(Point at, float radius) { return Rect{at.x, at.y, at.x, at.y}.inset(-radius); }

/// A large number over its name.
struct Headline {
    std::string value, name;
    Colour colour;  ///< the ink's if there is none
};

struct KeyEntry {
    enum class Kind : u8 { Filled, Hatched, Outlined, Line, Dashed, Round };
    std::string text;
    Colour colour;
    Kind kind = Kind::Filled;
};

struct PlotAxis {
    std::string title;
    model::Scale scale;
    std::function<std::string(double)> text;  ///< of a tick
    std::vector<double> ticks;                ///< empty for round numbers
};

struct Plot {
    Rect rect;
    model::Scale x, y;
    Point at(double x_value, double y_value) const;
};

/// A diagram while it is being drawn: the style, and where the marks and the hotspots go. A radius, the thickness of a
/// line and the size of what is written are in units; put() and width() take sizes in pixels.
struct Sketch : Style {
    Drawing& drawing;
    std::vector<Hotspot>& hotspots;
    std::vector<KeyEntry>* page_key = nullptr;  ///< takes what draw_key() is given, where the page has one key for all

    void hotspot(const Rect& rect, std::string tip, Action choose = {}) const {
        hotspots.push_back({rect, std::move(tip), std::move(choose)});
    }

    using Style::width;
    float width(const Run& run, float size) const { return width(run.text, run.font, size); }

    void fill(const Rect& rect, Colour colour, float radius = 0) const { drawing.fill(rect, colour, px(radius)); }
    void box(const Rect& rect, Colour inside, Colour edge, float radius = 0, float thickness = 1) const {
        drawing.emplace_back(Box{rect, inside, edge, px(radius), px(thickness)});
    }
    void outline(const Rect& rect, Colour colour, float radius = 0, float thickness = 1) const {
        box(rect, {}, colour, radius, thickness);
    }
    /// A box with rising lines across it, for what is idle, wasted or waiting.
    void hatched_box(const Rect& rect, Colour inside, Colour lines) const;
    void line(std::vector<Point> points, Colour colour, float thickness = 1) const {
        drawing.line(std::move(points), colour, px(thickness));
    }
    void dashed_line(const std::vector<Point>& points, Colour colour, float thickness) const;
    void arrow(Point from, Point to, Colour colour) const;

    float put(const Run& run, float size, Point at, Align align = Align::Left) const {
        return picture::put(drawing, *this, run, size, at, align);
    }
    /// One line in the middle of the rectangle's height, shrunk and then cut to its width.
    void write(const Rect& rect, const Run& run, float size, Align align = Align::Left) const;
    /// Like write(), at the left of `area`, which loses the text's width and `gap` pixels.
    void write_lead(Rect& area, const Run& run, float size, float gap) const {
        write(area.cut_left(width(run, text_size(size)) + gap), run, size);
    }
    /// Like write(), centred, but whole or not at all. Gives whether there was room.
    bool write_if_room(const Rect& rect, const Run& run, float size) const;

    /// Draws the headlines in a row, off the top of `area`.
    void draw_headlines(Rect& area, const std::vector<Headline>& headlines) const;
    /// Draws the key in as many rows as it needs, off the bottom of `area`.
    void draw_key(Rect& area, const std::vector<KeyEntry>& entries) const;
    /// Grid lines, ticks and titles. The y axis has its title above it.
    Plot draw_axes(Rect area, const PlotAxis& x, const PlotAxis& y) const;
};

}  // namespace gridlens::views
