#include "app/views/cpu/register_files.h"

#include <fmt/format.h>

#include <cmath>

#include "app/picture/lanes_card.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

using picture::LaneRow;

// In ems: the wire above an ALU, the ALU, and a register.
constexpr float wire_height = 0.7F, alu_height = 1.35F, register_height = 1.25F;

struct Registers {
    std::vector<LaneRow> rows;
    bool stores = false;  ///< the last row is no register, but what the step wrote to memory
};

Registers registers_of(const std::optional<BlockState>& state, bool hidden) {
    if (!state) return {};
    Registers all = {picture::lane_rows(*state, hidden)};
    LaneRow stored;
    for (u32 lane = 0; lane < warp_size; ++lane) {
        for (const Access& access : state->lanes[lane].accesses) {
            if (access.operation != Operation::Write || (!stored.name.empty() && stored.name != access.array)) continue;
            stored.name = access.array;
            stored.values.at(lane) = hidden ? "?" : picture::brief_value(access.value, !access.value.starts_with('{'));
        }
    }
    all.stores = !stored.name.empty();
    if (all.stores) all.rows.push_back({"→" + stored.name, stored.values});
    return all;
}

struct RegisterLayout {
    u32 across = 1;
    float size = 0, names = 0;  ///< the em, and the width of the rows' names
    std::size_t rows = 0;       ///< the last of them are shown
    std::size_t legible = 0;    ///< of those, the ones in which every value fits
};

RegisterLayout layout_of(const Style& style, const Rect& area, const Registers& registers, u32 across, u32 bands,
                         float size) {
    RegisterLayout layout = {across, size, style.width("lane", Font::Text, size)};
    const float spare = area.height() / static_cast<float>(bands) / size - wire_height - alu_height;
    layout.rows = std::min(static_cast<std::size_t>(std::max(spare / register_height, 0.0F)), registers.rows.size());
    const auto shown = std::span(registers.rows).last(layout.rows);
    for (const LaneRow& row : shown)
        layout.names = std::max(layout.names, std::min(style.width(row.name, Font::Code, size), size * 4.3F));
    layout.names += size * 0.3F;
    const float room = (area.width() - layout.names) / static_cast<float>(across) - style.px(2);
    const auto fits = [&](const std::string& value) { return style.width(value, Font::Text, size) <= room; };
    if (spare < 0 || !fits("30")) return {};
    for (const LaneRow& row : shown) layout.legible += std::ranges::all_of(row.values, fits) ? 1 : 0;
    return layout;
}

struct RegisterPainter {
    Drawing& drawing;
    const Style& style;
    const run::Frame& frame;
    const std::optional<BlockState>& state;
    Registers registers;
    Colour colour;
    RegisterLayout layout;
    float alu = alu_height;

    float row_top(float top, std::size_t row) const {
        return top + (alu + register_height * static_cast<float>(row)) * layout.size;
    }

    void text(const Rect& rect, const Run& run, Align align = Align::Centre) const {
        const bool fits = style.width(run.text, run.font, layout.size) <= rect.width() + 0.5F;
        // Part of a number would be a wrong number.
        const std::string shown = fits                   ? run.text
                                  : align == Align::Left ? shortened(style, run, layout.size, rect.width())
                                                         : "…";
        put(drawing, style, {shown, run.font, run.colour}, layout.size,
            {align == Align::Left ? rect.left : rect.centre().x, rect.centre().y}, align);
    }

    void names(float left, float top) const {
        const auto shown = std::span(registers.rows).last(layout.rows);
        for (std::size_t row = 0; row < shown.size(); ++row) {
            text({left, row_top(top, row), left + layout.names - layout.size * 0.3F, row_top(top, row + 1)},
                 {shown[row].name, Font::Code, style.theme.ink}, Align::Left);
        }
    }

    LaneStatus status(u32 lane) const { return state ? state->lanes[lane].status : LaneStatus::Absent; }

    void wire(std::vector<Point> points, bool live) const {
        drawing.emplace_back(Path{std::move(points), {}, live ? colour : style.theme.border, style.px(1.5F)});
    }

    /// The ALU and its registers. Gives the rectangle that they take.
    Rect column(float left, float right, float top, u32 lane, const std::string& label) const {
        const Theme& theme = style.theme;
        const bool active = status(lane) == LaneStatus::Active, absent = status(lane) == LaneStatus::Absent;
        const bool bad = active && std::ranges::any_of(state->lanes[lane].accesses, &Access::out_of_bounds);
        const Rect box = {left, top, right, row_top(top, 0) - style.px(1)};
        if (active || absent) {
            drawing.emplace_back(Box{box, active ? bad ? theme.bad : colour : Colour{},
                                     active ? Colour{} : theme.border, style.px(3), style.px(1)});
        } else {
            hatched_box(drawing, style, box, theme.masked_wash, theme.masked);
        }
        text(box, {bad ? "!" : label, active ? Font::TextBold : Font::Text, active ? theme.on_accent : theme.muted});
        const auto shown = std::span(registers.rows).last(absent ? 0 : layout.rows);
        for (std::size_t row = 0; row < shown.size(); ++row) {
            const Rect cell = {left, row_top(top, row), right, row_top(top, row + 1) - style.px(1)};
            const std::string& value = shown[row].values.at(lane);
            const bool memory = registers.stores && row + 1 == shown.size();
            if (memory && value.empty()) continue;
            drawing.emplace_back(Box{cell, memory ? block_colour(frame, state->tick.block, theme) : theme.card,
                                     memory ? Colour{} : theme.border, style.px(memory ? 0 : 3), style.px(1)});
            text(cell, {value, Font::Text, memory ? ink_on_hue : active ? theme.ink : theme.muted});
        }
        return {left, top, right, row_top(top, layout.rows)};
    }

    void add_hotspot(std::vector<Hotspot>& hotspots, const Rect& rect, u32 lane) const {
        if (status(lane) == LaneStatus::Absent) return;
        const LaunchShape& shape = frame.outcome->shape();
        const u64 thread = state->tick.block * shape.block.count() + u64{state->tick.warp} * warp_size + lane;
        if (focused_thread(frame) == thread)
            drawing.emplace_back(Box{rect.inset(-style.px(1)), {}, style.theme.ink, style.px(3), style.px(2)});
        std::string tip = thread_text(thread, shape);
        if (status(lane) == LaneStatus::Waiting) tip += ": went the other way";
        if (status(lane) == LaneStatus::Exited) tip += ": has nothing more to do";
        for (const LaneRow& row : registers.rows)
            tip += row.values.at(lane).empty() ? "" : fmt::format("\n{} = {}", row.name, row.values.at(lane));
        hotspots.push_back({rect, tip, choosing_thread(frame, thread)});
    }
};

}  // namespace

std::vector<Hotspot> draw_warp_lanes(Drawing& drawing, const Style& style, Rect area, float zoom,
                                     const run::Frame& frame, const std::optional<BlockState>& state) {
    RegisterPainter paint = {drawing, style, frame, state, registers_of(state, frame.view.hidden), style.theme.accent};
    const float trunk = area.cut_right(style.px(6)).right - style.px(2);
    RegisterLayout& best = paint.layout;
    for (int units = static_cast<int>(13 * zoom); units >= 11; --units) {
        for (const u32 across : {16U, 32U, 8U}) {
            const RegisterLayout layout = layout_of(style, area, paint.registers, across, warp_size / across,
                                                    style.text_size(static_cast<float>(units)));
            if (best.size == 0 || std::pair(layout.legible, layout.rows) > std::pair(best.legible, best.rows))
                best = layout;
        }
    }
    if (best.size == 0) return {};

    const float band = area.height() * static_cast<float>(best.across) / warp_size;
    const float spare = band / best.size - wire_height - alu_height - register_height * static_cast<float>(best.rows);
    const float drop = (wire_height + std::min(spare * 0.35F, 1.6F)) * best.size;
    paint.alu += std::min(spare * 0.35F, 1.0F);
    const float left = area.left + best.names, pitch = (area.right - left) / static_cast<float>(best.across);
    std::vector<Hotspot> hotspots;
    for (u32 first = 0; first < warp_size; first += best.across) {
        const float top = area.top + area.height() * static_cast<float>(first) / warp_size + drop,
                    bus = top - drop * 0.55F;
        paint.wire({{trunk, area.top}, {trunk, bus}, {left + pitch / 2, bus}}, state.has_value());
        paint.text({area.left, top, left, paint.row_top(top, 0)}, {"lane", Font::Text, style.theme.muted}, Align::Left);
        paint.names(area.left, top);
        for (u32 lane = first; lane < first + best.across; ++lane) {
            const float x = left + pitch * static_cast<float>(lane - first);
            if (paint.status(lane) == LaneStatus::Active)
                paint.wire({{x + pitch / 2, bus}, {x + pitch / 2, top}}, true);
            const Rect rect = paint.column(x + style.px(1), x + pitch - style.px(1), top, lane, std::to_string(lane));
            paint.add_hotspot(hotspots, rect, lane);
        }
    }
    return hotspots;
}

std::vector<Hotspot> draw_one_alu(Drawing& drawing, const Style& style, Rect area, float zoom, const run::Frame& frame,
                                  const std::optional<BlockState>& state, u32 lane) {
    RegisterPainter paint = {
        drawing, style, frame, state, registers_of(state, frame.view.hidden), style.theme.thread_index};
    const float size = style.text_size(13 * zoom), top = area.top + size * 1.3F;
    paint.alu = 2.2F;
    paint.layout =
        layout_of(style, {area.left, area.top + size * 1.5F, area.right, area.bottom}, paint.registers, 1, 1, size);
    if (paint.layout.size == 0) return {};
    const float width = std::min(area.width() - paint.layout.names, size * 5.5F);
    const float left = std::max(area.centre().x - width / 2, area.left + paint.layout.names);
    arrow(drawing, style, {left + width / 2, area.top}, {left + width / 2, top},
          state ? paint.colour : style.theme.border);
    paint.names(left - paint.layout.names, top);
    std::vector<Hotspot> hotspots;
    const Rect column = paint.column(left, left + width, top, lane, "ALU");
    paint.add_hotspot(hotspots, column, lane);

    const std::vector<Run> note = {
        {"One set of registers, used again for each thread.", Font::Text, style.theme.muted}};
    const float small = style.text_size(11 * zoom), height = flow_height(style, note, small, area.width());
    if (column.bottom + height < area.bottom)
        flow(drawing, style, note, small, {area.left, area.bottom - height}, area.width());
    return hotspots;
}

}  // namespace gridlens::views
