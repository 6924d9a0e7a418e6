#include "app/views/parts.h"

#include <cmath>

namespace gridlens::views {
namespace {

constexpr float least_text = 11;

class Remark final : public Diagram {
public:
    Remark(std::string text, std::vector<ViewControl> controls)
        : text_(std::move(text)), controls_(std::move(controls)) {}

    std::vector<Hotspot> draw(Drawing& drawing, const Style& style, Rect area) const override {
        const float width = std::min(area.width(), style.px(520)), size = style.text_size(16);
        const std::vector<Run> runs = {style.muted(text_)};
        const float height = flow_height(style, runs, size, width);
        flow(drawing, style, runs, size,
             {area.centre().x - width / 2, area.top + std::max(area.height() - height, 0.0F) * 0.4F}, width);
        return {};
    }
    std::string basis() const override { return {}; }
    Facts facts() const override { return {}; }
    std::vector<ViewControl> controls() const override { return controls_; }

private:
    std::string text_;
    std::vector<ViewControl> controls_;
};

void draw_swatch(Drawing& drawing, const Style& style, const Rect& rect, const KeyEntry& entry) {
    const std::vector<Point> across = {{rect.left, rect.centre().y}, {rect.right, rect.centre().y}};
    switch (entry.kind) {
        using enum KeyEntry::Kind;
        case Filled: drawing.fill(rect, entry.colour, style.px(2)); break;
        case Hatched: hatched_box(drawing, style, rect, style.theme.masked_wash, entry.colour); break;
        case Outlined: drawing.outline(rect.inset(style.px(0.75F)), entry.colour, style.px(2), style.px(1.5F)); break;
        case Line: drawing.line(across, entry.colour, style.px(2.5F)); break;
        case Dashed: dashed_line(drawing, style, across, entry.colour, style.px(2.5F)); break;
    }
}

}  // namespace

std::shared_ptr<const Diagram> remark(std::string text, std::vector<ViewControl> controls) {
    return std::make_shared<Remark>(std::move(text), std::move(controls));
}

std::string answer(const run::Frame& frame, std::string text) { return frame.view.hidden ? "?" : std::move(text); }

std::function<void(scene::State&)> choosing_thread(const run::Frame& frame, u64 thread) {
    return [place = place_of(thread, frame.outcome->shape())](scene::State& state) { state.selection = {place}; };
}

Colour block_colour(const run::Frame& frame, u64 block_rank, const Theme& theme) {
    return theme.hues.at(picture::hue_of_index(index_of(block_rank, frame.outcome->shape().grid)));
}

Rect across(const Rect& rect, u64 from, u64 to, u64 parts) {
    const float pitch = rect.width() / static_cast<float>(parts);
    return {rect.left + pitch * static_cast<float>(from), rect.top, rect.left + pitch * static_cast<float>(to),
            rect.bottom};
}

Rect down(const Rect& rect, u64 from, u64 to, u64 parts) {
    const float pitch = rect.height() / static_cast<float>(parts);
    return {rect.left, rect.top + pitch * static_cast<float>(from), rect.right,
            rect.top + pitch * static_cast<float>(to)};
}

void write(Drawing& drawing, const Style& style, const Rect& rect, const Run& run, float size, Align align) {
    size = size_to_fit(style, {run}, style.text_size(size), style.text_size(std::min(size, least_text)), rect.width());
    const float x = align == Align::Left ? rect.left : align == Align::Right ? rect.right : rect.centre().x;
    put(drawing, style, {shortened(style, run, size, rect.width() + 0.5F), run.font, run.colour}, size,
        {x, rect.centre().y}, align);
}

bool write_if_room(Drawing& drawing, const Style& style, const Rect& rect, const Run& run, float size) {
    const float least = style.text_size(least_text);
    size =
        size_to_fit(style, {run}, std::max(std::min(style.text_size(size), rect.height()), least), least, rect.width());
    if (size > rect.height() || style.width(run.text, run.font, size) > rect.width() + 0.5F) return false;
    put(drawing, style, run, size, rect.centre(), Align::Centre);
    return true;
}

void hatched_box(Drawing& drawing, const Style& style, const Rect& rect, Colour fill, Colour lines) {
    if (rect.empty()) return;
    drawing.fill(rect, fill);
    // Each line is where x + y has one value, so those of neighbouring boxes meet.
    const float pitch = style.px(7);
    const auto last = static_cast<i64>((rect.right + rect.bottom) / pitch);
    for (auto step = static_cast<i64>(std::ceil((rect.left + rect.top) / pitch)); step <= last; ++step) {
        const float sum = static_cast<float>(step) * pitch;
        const float from = std::max(rect.left, sum - rect.bottom), to = std::min(rect.right, sum - rect.top);
        if (from < to) drawing.line({{from, sum - from}, {to, sum - to}}, lines, style.px(1));
    }
}

void arrow(Drawing& drawing, const Style& style, Point from, Point to, Colour colour) {
    const float length = std::hypot(to.x - from.x, to.y - from.y), head = std::min(style.px(8), length);
    if (length == 0) return;
    const Point along = {(to.x - from.x) / length * head, (to.y - from.y) / length * head};
    const Point base = {to.x - along.x, to.y - along.y};
    drawing.line({from, base}, colour, style.px(1.6F));
    drawing.emplace_back(
        Path{{to, {base.x - along.y / 2, base.y + along.x / 2}, {base.x + along.y / 2, base.y - along.x / 2}}, colour});
}

void draw_headlines(Drawing& drawing, const Style& style, Rect& area, const std::vector<Headline>& headlines) {
    if (headlines.empty()) return;
    const float large = style.text_size(20), small = style.text_size(12), gap = style.px(14);
    Rect row = area.cut_top(large * 1.3F + small * 1.4F);
    area.cut_top(style.px(8));
    const auto width_needed = [&](const Headline& headline) {
        return std::max(style.width(headline.value, Font::TextBold, large),
                        style.width(headline.name, Font::Text, small));
    };
    const auto count = static_cast<float>(headlines.size());
    float needed = 0;
    for (const Headline& headline : headlines) needed += width_needed(headline);
    const float room = row.width() - gap * (count - 1), spare = std::clamp((room - needed) / count, 0.0F, style.px(22));
    for (const Headline& headline : headlines) {
        Rect cell = row.cut_left(width_needed(headline) * std::min(room / needed, 1.0F) + spare);
        row.cut_left(gap);
        write(drawing, style, cell.cut_top(large * 1.3F),
              {headline.value, Font::TextBold, headline.colour.a != 0 ? headline.colour : style.theme.ink}, 20);
        write(drawing, style, cell, style.muted(headline.name), 12);
    }
}

void draw_key(Drawing& drawing, const Style& style, Rect& area, const std::vector<KeyEntry>& entries) {
    if (entries.empty()) return;
    const float size = style.text_size(12), height = size * 1.6F, swatch = size * 1.5F;
    std::vector<Point> places;
    Point next;
    for (const KeyEntry& entry : entries) {
        const float width = swatch + size * 0.45F + style.width(entry.text, Font::Text, size);
        if (next.x > 0 && next.x + width > area.width()) next = {0, next.y + height};
        places.push_back(next);
        next.x += width + size * 1.2F;
    }
    const Rect room = area.cut_bottom(next.y + height);
    area.cut_bottom(style.px(4));
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const float x = room.left + places[i].x, y = room.top + places[i].y + height / 2;
        draw_swatch(drawing, style, {x, y - size / 2, x + swatch, y + size / 2}, entries[i]);
        put(drawing, style, style.muted(entries[i].text), size, {x + swatch + size * 0.45F, y});
    }
}

void dashed_line(Drawing& drawing, const Style& style, const std::vector<Point>& points, Colour colour, float line) {
    const float dash = style.px(6), period = style.px(10);
    float begun = 0;  // how far along the segment the last dash began: 0 or less
    for (std::size_t i = 1; i < points.size(); ++i) {
        const Point a = points[i - 1], b = points[i];
        const float length = std::hypot(b.x - a.x, b.y - a.y);
        if (!(length > 0) || !std::isfinite(length)) continue;
        const auto at = [&](float along) {
            return Point{std::lerp(a.x, b.x, along / length), std::lerp(a.y, b.y, along / length)};
        };
        while (true) {
            const float from = std::max(begun, 0.0F), to = std::min(begun + dash, length);
            if (from < to) drawing.line({at(from), at(to)}, colour, line);
            if (begun + period > length) break;
            begun += period;
        }
        begun -= length;
    }
}

Point Plot::at(double x_value, double y_value) const {
    return {std::lerp(rect.left, rect.right, static_cast<float>(x.position(x_value))),
            std::lerp(rect.bottom, rect.top, static_cast<float>(y.position(y_value)))};
}

Plot draw_axes(Drawing& drawing, const Style& style, Rect area, const PlotAxis& x, const PlotAxis& y) {
    const Theme& theme = style.theme;
    const float size = style.text_size(12);
    if (!y.title.empty()) write(drawing, style, area.cut_top(size * 1.5F), style.muted(y.title), 12);
    area.cut_top(size * 0.7F);
    const Rect x_title = area.cut_bottom(x.title.empty() ? 0 : size * 1.4F), x_labels = area.cut_bottom(size * 1.7F);
    const auto ticks_of = [](const PlotAxis& axis, float most) {
        return axis.ticks.empty() ? axis.scale.ticks(std::max(static_cast<int>(most), 2)) : axis.ticks;
    };
    const std::vector<double> rows = ticks_of(y, area.height() / (size * 2.6F));
    float widest = 0;
    for (const double value : rows) widest = std::max(widest, style.width(y.text(value), Font::Text, size));
    const float outer_left = area.left, outer_right = area.right;
    area.cut_left(widest + size * 0.6F);
    area.cut_right(size * 1.2F);
    const Plot plot = {area, x.scale, y.scale};
    float free = area.bottom + size;  // labels keep above this, and then to the right of it
    for (const double value : rows) {
        const float level = std::round(plot.at(x.scale.min, value).y);
        drawing.line({{area.left, level}, {area.right, level}}, theme.border, style.px(1));
        if (level + size / 2 > free) continue;
        put(drawing, style, style.muted(y.text(value)), size, {area.left - size / 2, level}, Align::Right);
        free = level - size * 0.6F;
    }
    free = outer_left;
    for (const double value : ticks_of(x, area.width() / (size * 5))) {
        const float place = std::round(plot.at(value, y.scale.min).x);
        drawing.line({{place, area.bottom}, {place, area.bottom + size / 3}}, theme.frame, style.px(1));
        const Run text = style.muted(x.text(value));
        const float width = style.width(text.text, text.font, size),
                    left = std::min(place - width / 2, outer_right - width);
        if (left < free) continue;
        put(drawing, style, text, size, {left, x_labels.centre().y + size * 0.2F});
        free = left + width + size / 2;
    }
    drawing.line({{area.left, area.bottom}, {area.right, area.bottom}}, theme.frame, style.px(1));
    write(drawing, style, {area.left, x_title.top, area.right, x_title.bottom}, style.muted(x.title), 12,
          Align::Centre);
    return plot;
}

}  // namespace gridlens::views
