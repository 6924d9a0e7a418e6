// Paints drawings into the current Dear ImGui window.
#pragma once

#include <deque>

#include "app/render/colour_painter.h"
#include "app/render/software_painter.h"
#include "app/render/software_screen.h"
#include "app/ui/widgets/fonts.h"

namespace gridlens::ui {

inline ImVec2 im(picture::Point point) { return {point.x, point.y}; }
inline ImU32 im(picture::Colour colour) { return IM_COL32(colour.r, colour.g, colour.b, colour.a); }
inline picture::Colour translucent(picture::Colour colour, u8 alpha) { return {colour.r, colour.g, colour.b, alpha}; }
inline picture::Point point_of(ImVec2 point) { return {point.x, point.y}; }

/// Draws what Dear ImGui has listed, with the CPU.
void draw_in_software(render::SoftwareScreen& screen, const ImDrawData& data);

class Canvas {
public:
    /// Call it between frames. It also makes Dear ImGui's own widgets match.
    void begin_frame(const render::Surface& surface, const picture::Theme& theme, float scale, float smallest_text);
    /// Draws the whole frame into the window's framebuffer: with the CPU, where GL would use that anyway.
    void render(ImDrawData& data);
    void end_frame();

    const picture::Style& style() const { return style_; }
    /// For what is drawn next. Dear ImGui's own widgets keep the style that the frame began with.
    void set_style(picture::Style style) { style_ = std::move(style); }
    render::Resolver& resolver() { return painter_.resolver(); }
    Fonts& fonts() { return fonts_; }

    /// Throws Unsupported where GL cannot hold a field's record; the rest is painted all the same.
    void paint(const picture::Drawing& drawing);

private:
    using Call = std::function<void(const picture::Rect& clip)>;
    void paint_field(ImDrawList& list, const picture::CellField& field);
    void paint_field(ImDrawList& list, const picture::ColourField& field);
    void add_call(ImDrawList& list, Call call);

    Fonts fonts_;
    picture::Style style_;
    render::Surface surface_;
    render::FieldPainter painter_;
    render::SoftwarePainter software_painter_;
    render::ColourPainter colour_painter_;
    render::SoftwareScreen software_screen_;
    std::deque<Call> calls_;
};

}  // namespace gridlens::ui
