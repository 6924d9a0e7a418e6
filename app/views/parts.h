// The pieces that the hardware views are drawn from. Those that take `area` by reference cut their room off it.
#pragma once

#include "app/picture/typeset.h"
#include "app/views/diagram.h"
#include "gpu/model/scale.h"

namespace gridlens::views {

using picture::Align, picture::Box, picture::Colour, picture::Drawing, picture::Font, picture::ink_on_hue,
    picture::Path, picture::Point, picture::Rect, picture::Run, picture::Style, picture::Theme;

/// A diagram that only says why there is nothing to show.
std::shared_ptr<const Diagram> remark(std::string text, std::vector<ViewControl> controls = {});

/// The text, or a question mark while the answers are hidden.
std::string answer(const run::Frame& frame, std::string text);

/// For a hotspot: selects the thread of this launch rank.
std::function<void(scene::State&)> choosing_thread(const run::Frame& frame, u64 thread);

/// For a hotspot: selects the first thread of a block, or of one of its warps.
inline auto choosing_block(const run::Frame& frame, u32 block, u32 warp = 0) {
    return choosing_thread(frame, block * frame.outcome->shape().block.count() + u64{warp} * warp_size);
}

/// The colour that the main picture gives a block.
Colour block_colour(const run::Frame& frame, u64 block_rank, const Theme& theme);

/// A diagram while it is being drawn.
struct Sketch {
    Drawing& drawing;
    const Style& style;
    std::vector<Hotspot> hotspots;
};

/// The part of `rect` from `from` to `to`, of `parts` equal parts.
Rect across(const Rect& rect, u64 from, u64 to, u64 parts);
Rect down(const Rect& rect, u64 from, u64 to, u64 parts);

/// One line in the middle of the rectangle's height, shrunk and then cut to its width. `size` is in units.
void write(Drawing& drawing, const Style& style, const Rect& rect, const Run& run, float size,
           Align align = Align::Left);

/// Like write(), centred, but whole or not at all. Gives whether there was room.
bool write_if_room(Drawing& drawing, const Style& style, const Rect& rect, const Run& run, float size);

/// A box with rising lines across it, for what is idle, wasted or waiting.
void hatched_box(Drawing& drawing, const Style& style, const Rect& rect, Colour fill, Colour lines);

void arrow(Drawing& drawing, const Style& style, Point from, Point to, Colour colour);

/// A large number over its name.
struct Headline {
    std::string value, name;
    Colour colour;  ///< the ink's if there is none
};

/// Draws the headlines in a row, off the top of `area`.
void draw_headlines(Drawing& drawing, const Style& style, Rect& area, const std::vector<Headline>& headlines);

struct KeyEntry {
    enum class Kind : u8 { Filled, Hatched, Outlined, Line, Dashed };
    std::string text;
    Colour colour;
    Kind kind = Kind::Filled;
};

/// Draws the key in as many rows as it needs, off the bottom of `area`.
void draw_key(Drawing& drawing, const Style& style, Rect& area, const std::vector<KeyEntry>& entries);

void dashed_line(Drawing& drawing, const Style& style, const std::vector<Point>& points, Colour colour, float line);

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

/// Grid lines, ticks and titles. The y axis has its title above it.
Plot draw_axes(Drawing& drawing, const Style& style, Rect area, const PlotAxis& x, const PlotAxis& y);

}  // namespace gridlens::views
