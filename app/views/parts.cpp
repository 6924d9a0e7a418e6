#include "app/views/parts.h"

#include <fmt/format.h>

#include <cmath>

namespace gridlens::views {
namespace {

constexpr float least_text = 11;

class Remark final : public Diagram {
public:
    Remark(std::string text, std::vector<ViewControl> controls)
        : text_(std::move(text)), controls_(std::move(controls)) {}

    void paint(const Sketch& sketch, Rect area) const override {
        const float width = std::min(area.width(), sketch.px(520)), size = sketch.text_size(16);
        const std::vector<Run> runs = {sketch.muted(text_)};
        const float height = flow_height(sketch, runs, size, width);
        picture::flow(sketch.drawing, sketch, runs, size,
                      {area.centre().x - width / 2, area.top + std::max(area.height() - height, 0.0F) * 0.4F}, width);
    }
    std::string basis() const override { return {}; }
    Facts facts() const override { return {}; }
    std::vector<ViewControl> controls() const override { return controls_; }

private:
    std::string text_;
    std::vector<ViewControl> controls_;
};

}  // namespace

std::shared_ptr<const Diagram> remark(std::string text, std::vector<ViewControl> controls) {
    return std::make_shared<Remark>(std::move(text), std::move(controls));
}

std::string answer(const run::Frame& frame, std::string text) { return frame.view.hidden ? "?" : std::move(text); }

std::optional<Tick> focused_warp(const run::Frame& frame) {
    const std::optional<u64> thread = focused_thread(frame);
    if (!thread) return std::nullopt;
    const u64 size = frame.outcome->shape().block.count();
    return Tick{static_cast<u32>(*thread / size), static_cast<u32>(*thread % size / warp_size)};
}

std::string warp_text(const run::Frame& frame, u32 block, u32 warp) {
    const Dim3 index = index_of(block, frame.outcome->shape().grid);
    return fmt::format("warp {} of block {}", warp, index_text(index, frame.outcome->launch_text().dimensions));
}

Action choosing_thread(const run::Frame& frame, u64 thread) {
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

void Sketch::write(const Rect& rect, const Run& run, float size, Align align) const {
    size = size_to_fit(*this, {run}, text_size(size), text_size(std::min(size, least_text)), rect.width());
    const float x = align == Align::Left ? rect.left : align == Align::Right ? rect.right : rect.centre().x;
    put({shortened(*this, run, size, rect.width() + 0.5F), run.font, run.colour}, size, {x, rect.centre().y}, align);
}

bool Sketch::write_if_room(const Rect& rect, const Run& run, float size) const {
    // A number in a cell need not be as large as a word.
    const auto are_letters = [](char one, char next) { return std::min(one, next) >= 'a'; };
    const bool is_word = run.font != Font::Code && std::ranges::adjacent_find(run.text, are_letters) != run.text.end();
    const float least = is_word ? text_size(least_text) : std::max(px(least_text), smallest_text);
    size = std::min(is_word ? text_size(size) : px(size), rect.height());
    size = size_to_fit(*this, {run}, std::max(size, least), least, rect.width());
    if (size > rect.height() || width(run, size) > rect.width() + 0.5F) return false;
    put(run, size, rect.centre(), Align::Centre);
    return true;
}

void Sketch::hatched_box(const Rect& rect, Colour inside, Colour lines) const {
    if (rect.empty()) return;
    fill(rect, inside);
    // Each line is where x + y has one value, so those of neighbouring boxes meet.
    const float pitch = px(7);
    const auto last = static_cast<i64>((rect.right + rect.bottom) / pitch);
    for (auto step = static_cast<i64>(std::ceil((rect.left + rect.top) / pitch)); step <= last; ++step) {
        const float sum = static_cast<float>(step) * pitch;
        const float from = std::max(rect.left, sum - rect.bottom), to = std::min(rect.right, sum - rect.top);
        if (from < to) line({{from, sum - from}, {to, sum - to}}, lines);
    }
}

void Sketch::arrow(Point from, Point to, Colour colour) const {
    const float length = std::hypot(to.x - from.x, to.y - from.y), head = std::min(px(8), length);
    if (length == 0) return;
    const Point along = {(to.x - from.x) / length * head, (to.y - from.y) / length * head};
    const Point base = {to.x - along.x, to.y - along.y};
    line({from, base}, colour, 1.6F);
    drawing.emplace_back(
        Path{{to, {base.x - along.y / 2, base.y + along.x / 2}, {base.x + along.y / 2, base.y - along.x / 2}}, colour});
}

void Sketch::draw_headlines(Rect& area, const std::vector<Headline>& headlines) const {
    if (headlines.empty()) return;
    const float units = sparse ? 23 : 20, large = text_size(units), small = text_size(12), gap = px(14);
    Rect row = area.cut_top(large * 1.3F + small * 1.4F);
    area.cut_top(px(8));
    const auto width_needed = [&](const Headline& headline) {
        return std::max(width(headline.value, Font::TextBold, large), width(headline.name, Font::Text, small));
    };
    const auto count = static_cast<float>(headlines.size());
    float needed = 0;
    for (const Headline& headline : headlines) needed += width_needed(headline);
    const float room = row.width() - gap * (count - 1), spare = std::clamp((room - needed) / count, 0.0F, px(22));
    for (const Headline& headline : headlines) {
        Rect cell = row.cut_left(width_needed(headline) * std::min(room / needed, 1.0F) + spare);
        row.cut_left(gap);
        write(cell.cut_top(large * 1.3F),
              {headline.value, Font::TextBold, headline.colour.a != 0 ? headline.colour : theme.ink}, units);
        write(cell, muted(headline.name), 12);
    }
}

void Sketch::draw_key(Rect& area, const std::vector<KeyEntry>& entries) const {
    if (page_key != nullptr) {
        for (const KeyEntry& entry : entries) {
            if (std::ranges::count(*page_key, entry.text, &KeyEntry::text) == 0) page_key->push_back(entry);
        }
    }
    if (entries.empty() || page_key != nullptr) return;
    const float size = text_size(12), height = size * 1.6F, swatch = size * 1.5F;
    std::vector<Point> places;
    Point next;
    for (const KeyEntry& entry : entries) {
        const float taken = swatch + size * 0.45F + width(entry.text, Font::Text, size);
        if (next.x > 0 && next.x + taken > area.width()) next = {0, next.y + height};
        places.push_back(next);
        next.x += taken + size * 1.2F;
    }
    const Rect room = area.cut_bottom(next.y + height);
    area.cut_bottom(px(4));
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const float x = room.left + places[i].x, y = room.top + places[i].y + height / 2;
        const Rect rect = {x, y - size / 2, x + swatch, y + size / 2};
        const std::vector<Point> middle = {{rect.left, rect.centre().y}, {rect.right, rect.centre().y}};
        const auto& [text, colour, kind] = entries[i];
        switch (kind) {
            using enum KeyEntry::Kind;
            case Filled: fill(rect, colour, 2); break;
            case Hatched: hatched_box(rect, theme.masked_wash, colour); break;
            case Outlined: outline(rect.inset(px(0.75F)), colour, 2, 1.5F); break;
            case Round: box(around(rect.centre(), size * 0.55F), colour, theme.ink, size * 0.55F / scale); break;
            case Line: line(middle, colour, 2.5F); break;
            case Dashed: dashed_line(middle, colour, 2.5F); break;
        }
        put(muted(text), size, {x + swatch + size * 0.45F, y});
    }
}

void Sketch::dashed_line(const std::vector<Point>& points, Colour colour, float thickness) const {
    const float dash = px(6), period = px(10);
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
            if (from < to) line({at(from), at(to)}, colour, thickness);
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

Plot Sketch::draw_axes(Rect area, const PlotAxis& x, const PlotAxis& y) const {
    const float size = text_size(12);
    if (!y.title.empty()) write(area.cut_top(size * 1.5F), muted(y.title), 12);
    area.cut_top(size * 0.7F);
    const Rect x_title = area.cut_bottom(x.title.empty() ? 0 : size * 1.4F), x_labels = area.cut_bottom(size * 1.7F);
    const auto ticks_of = [](const PlotAxis& axis, float most) {
        return axis.ticks.empty() ? axis.scale.ticks(std::max(static_cast<int>(most), 2)) : axis.ticks;
    };
    const std::vector<double> rows = ticks_of(y, area.height() / (size * 2.6F));
    float widest = 0;
    for (const double value : rows) widest = std::max(widest, width(y.text(value), Font::Text, size));
    const float outer_left = area.left, outer_right = area.right;
    area.cut_left(widest + size * 0.6F);
    area.cut_right(size * 1.2F);
    const Plot plot = {area, x.scale, y.scale};
    float free = area.bottom + size;  // labels keep above this, and then to the right of it
    for (const double value : rows) {
        const float level = std::round(plot.at(x.scale.min, value).y);
        line({{area.left, level}, {area.right, level}}, theme.border);
        if (level + size / 2 > free) continue;
        put(muted(y.text(value)), size, {area.left - size / 2, level}, Align::Right);
        free = level - size * 0.6F;
    }
    free = outer_left;
    for (const double value : ticks_of(x, area.width() / (size * 5))) {
        const float place = std::round(plot.at(value, y.scale.min).x);
        line({{place, area.bottom}, {place, area.bottom + size / 3}}, theme.frame);
        const Run text = muted(x.text(value));
        const float taken = width(text, size), left = std::min(place - taken / 2, outer_right - taken);
        if (left < free) continue;
        put(text, size, {left, x_labels.centre().y + size * 0.2F});
        free = left + taken + size / 2;
    }
    line({{area.left, area.bottom}, {area.right, area.bottom}}, theme.frame);
    write({area.left, x_title.top, area.right, x_title.bottom}, muted(x.title), 12, Align::Centre);
    return plot;
}

}  // namespace gridlens::views
