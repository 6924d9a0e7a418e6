#include "app/picture/drawing.h"

#include <cmath>

namespace gridlens::picture {
namespace {

/// Lines that rise to the right, a third of the cell apart, kept off its rounded corners.
void hatch(Drawing& drawing, const Rect& rect, Colour colour, float line) {
    const Rect inner = rect.inset(line / 2);
    for (int step = 1; step <= 5; ++step) {
        const float near = std::min(static_cast<float>(step) / 3, 1.0F), far = static_cast<float>(step) / 3 - near;
        const float trim = step == 3 ? 0.04F : 0;
        const auto at = [&](float x, float y) {
            return Point{inner.left + x * inner.width(), inner.top + y * inner.height()};
        };
        drawing.line({at(far + trim, near - trim), at(near - trim, far + trim)}, colour, line);
    }
}

/// An outline of four corners and the middle of each side.
void dashes(Drawing& drawing, const Rect& rect, Colour colour, float line) {
    const Point middle = rect.centre();
    const float half_x = (rect.width() - line) / 2, half_y = (rect.height() - line) / 2;
    const auto at = [&](float x, float y) { return Point{middle.x + x * half_x, middle.y + y * half_y}; };
    for (const float side : {-1.0F, 1.0F}) {
        for (const float other : {-1.0F, 1.0F})
            drawing.line({at(side, other * 0.6F), at(side, other), at(side * 0.6F, other)}, colour, line);
        drawing.line({at(side, -0.22F), at(side, 0.22F)}, colour, line);
        drawing.line({at(-0.22F, side), at(0.22F, side)}, colour, line);
    }
}

std::vector<Point> octagon(const Rect& rect, float cut) {
    const auto [left, top, right, bottom] = rect;
    return {{left + cut, top},     {right - cut, top},   {right, top + cut},   {right, bottom - cut},
            {right - cut, bottom}, {left + cut, bottom}, {left, bottom - cut}, {left, top + cut}};
}

}  // namespace

Rect ColourField::pixel_rect(float density) const {
    return {std::round(rect.left * density), std::round(rect.top * density), std::round(rect.right * density),
            std::round(rect.bottom * density)};
}

std::vector<u32> ColourField::pixels(float density, Colour gap) const {
    const Rect area = pixel_rect(density);
    if (area.empty()) return {};
    const auto word_of = [](Colour colour) { return u32{colour.a} << 24 | colour.r << 16 | colour.g << 8 | colour.b; };
    const auto span_of = [density](const Band& band, float from, float to) {
        const auto pixel = [&](float at) {
            return static_cast<i64>(std::clamp(std::round(at * density), from, to) - from);
        };
        return std::pair(pixel(band.from), pixel(band.to));
    };
    std::vector<std::pair<i64, i64>> columns;
    columns.reserve(bands.columns.size());
    for (const Band& column : bands.columns) columns.push_back(span_of(column, area.left, area.right));
    const auto width = static_cast<i64>(area.width());
    std::vector<u32> result(width * static_cast<i64>(area.height()), word_of(gap));
    for (std::size_t row = 0; row < bands.rows.size(); ++row) {
        const auto [top, bottom] = span_of(bands.rows[row], area.top, area.bottom);
        if (top >= bottom) continue;
        const auto line = result.begin() + top * width;
        for (std::size_t at = row * columns.size(); const auto& [left, right] : columns) {
            if (const Colour colour = (*colours)[at++]; colour.a != 0)
                std::fill(line + left, line + right, word_of(colour));
        }
        for (i64 y = 1; y < bottom - top; ++y) std::copy_n(line, width, line + y * width);
    }
    return result;
}

void cell_marks(Drawing& drawing, CellCode code, const Rect& rect, const Theme& theme) {
    if (code.state() == CellState::Empty) return;
    const CellLook look = look_of(code, theme);
    const float size = std::min(rect.width(), rect.height());
    if (size < smallest_shape) return drawing.fill(rect, look.plain);
    if (look.shape == CellShape::Octagon) return drawing.push_back(Path{octagon(rect, size * octagon_cut), look.fill});
    const float radius = size * (look.shape == CellShape::Round ? round_radius : corner_radius),
                line = std::max(1.0F, size / side_in_lines);
    drawing.fill(rect, look.fill, radius);
    if (look.shape == CellShape::Hatched) hatch(drawing, rect, look.mark, line);
    if (look.shape == CellShape::Dashed) dashes(drawing, rect, look.mark, line);
    if (look.shape == CellShape::Outlined) drawing.outline(rect.inset(line / 2), look.mark, radius, line);
    if (look.shape == CellShape::Ringed) drawing.outline(rect.inset(line * ring_inset), look.mark, radius / 2, line);
    if (look.shape == CellShape::Square && look.mark.a != 0) {
        const Point dot = {rect.right - size * dot_inset, rect.top + size * dot_inset};
        drawing.fill(Rect{dot.x, dot.y, dot.x, dot.y}.inset(-size * dot_radius), look.mark, size * dot_radius);
    }
}

}  // namespace gridlens::picture
