#include "app/views/sm/sm_chart.h"

#include <fmt/format.h>

#include <cmath>

#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

constexpr std::size_t most_drawn_blocks = 2500;

struct ChartLayout {
    Rect rect;
    double span = 1;
    u32 rows = 0;   ///< SMs; those that get no block may be left out
    u32 lanes = 0;  ///< places in each

    float row_height() const { return rect.height() / static_cast<float>(rows); }
    float x(double time) const { return rect.left + rect.width() * static_cast<float>(time / span); }
    float y(u32 sm) const { return rect.top + row_height() * static_cast<float>(sm); }
    float gap() const { return std::min(row_height() * 0.16F, 10.0F); }

    Rect of(const model::BlockSpan& placed, u32 sms) const {
        const u32 lane = placed.place / sms;
        const float height = (row_height() - gap()) / static_cast<float>(lanes);
        const float top = y(placed.place % sms) + height * static_cast<float>(lane);
        return {x(placed.start), top, x(placed.end), top + height};
    }
};

/// Cuts the labels' room off `area`.
void draw_time_axis(Drawing& drawing, const Style& style, Rect& area, double span) {
    const Theme& theme = style.theme;
    const float size = style.text_size(12);
    write(drawing, style, area.cut_bottom(size * 1.3F), style.muted("time; a typical block takes 1"), 12,
          Align::Centre);
    const Rect labels = area.cut_bottom(size * 1.6F);
    const model::Scale scale = {0, span};
    const int most =
        std::min(static_cast<int>(area.width() / (size * 4.5F)), static_cast<int>(std::min(span, 99.0)) + 3);
    for (const double time : scale.ticks(std::max(most, 2))) {
        if (time != std::floor(time)) continue;
        const float x = std::lerp(area.left, area.right, static_cast<float>(scale.position(time)));
        drawing.line({{x, labels.top}, {x, labels.top + size / 3}}, theme.frame, style.px(1));
        const Run text = style.muted(grouped(static_cast<u64>(time)));
        const float width = style.width(text.text, text.font, size);
        put(drawing, style, text, size, {std::min(x - width / 2, area.right - width), labels.bottom - size * 0.6F});
    }
}

void draw_rows(Drawing& drawing, const Style& style, const ChartLayout& layout, float left, bool tracks) {
    const float size = style.text_size(12);
    u32 every = 1;
    while (layout.row_height() * static_cast<float>(every) < size * 1.15F) every *= 2;
    if (!tracks) drawing.fill(layout.rect, style.theme.masked_wash);
    for (u32 sm = 0; sm < layout.rows; ++sm) {
        const Rect row = {layout.rect.left, layout.y(sm), layout.rect.right, layout.y(sm + 1) - layout.gap()};
        if (tracks) drawing.fill(row, style.theme.masked_wash);
        if (sm % every != 0) continue;
        put(drawing, style, style.plain(fmt::format("SM {}", sm)), size,
            {left, std::max(row.centre().y, layout.rect.top + size * 0.3F)});
    }
}

void draw_blocks(Drawing& drawing, const Style& style, const ChartLayout& layout, const SmChart& chart,
                 std::vector<Hotspot>& hotspots) {
    const model::BlockSchedule& schedule = *chart.schedule;
    for (const model::BlockSpan& placed : schedule.spans) {
        const BlockStage stage = chart.stage_of(placed);
        if (stage == BlockStage::Waiting) break;
        const u32 rank = chart.rank_at(placed.position);
        Rect rect = layout.of(placed, schedule.sms);
        hotspots.push_back(
            {rect,
             fmt::format("Block {} is on SM {} from {:.2f} to {:.2f}", block_index_text(chart.frame, rank),
                         placed.place % schedule.sms, placed.start, placed.end),
             choosing_block(chart.frame, rank)});
        rect.right = std::max(rect.right - std::min(rect.width() / 5, style.px(2)), rect.left + 1);
        if (rect.height() > style.px(5)) rect.bottom -= style.px(1);
        draw_block_chip(drawing, style, rect, chart.frame, rank, stage);
    }
}

/// Each band of SMs is filled, at each time, to the share of its places that are taken.
void draw_merged(Drawing& drawing, const Style& style, const ChartLayout& layout, const SmChart& chart,
                 std::vector<Hotspot>& hotspots) {
    const model::BlockSchedule& schedule = *chart.schedule;
    const auto together = static_cast<u32>(std::ceil(style.px(6) / layout.row_height()));
    const auto columns = static_cast<std::size_t>(std::max(layout.rect.width() / style.px(2), 1.0F));
    const double step = layout.span / static_cast<double>(columns);
    // For each band and column, the changes in how many finished and running blocks are there.
    std::vector changes(ceil_div(layout.rows, together), std::vector<std::array<i32, 2>>(columns + 1));
    for (const model::BlockSpan& placed : schedule.spans) {
        const BlockStage stage = chart.stage_of(placed);
        if (stage == BlockStage::Waiting) break;
        const auto column = [&](double time) { return std::min<std::size_t>(std::lround(time / step), columns); };
        auto& band = changes[placed.place % schedule.sms / together];
        ++band[column(placed.start)][stage == BlockStage::Running ? 1 : 0];
        --band[column(placed.end)][stage == BlockStage::Running ? 1 : 0];
    }
    const Colour hue = style.theme.hues[picture::mixed_hue];
    for (u32 first = 0; first < layout.rows; first += together) {
        const u32 end = std::min(first + together, layout.rows);
        const float bottom = layout.y(end) - (together == 1 ? layout.gap() : style.px(1));
        const float each = (bottom - layout.y(first)) / static_cast<float>((end - first) * layout.lanes);
        std::array<i32, 2> count{};
        for (std::size_t column = 0, from = 0; column <= columns; ++column) {
            const std::array<i32, 2> change = changes[first / together][column];
            if (change == std::array<i32, 2>{}) continue;
            Rect rect = {layout.x(static_cast<double>(from) * step), bottom,
                         layout.x(static_cast<double>(column) * step)};
            for (std::size_t running = 0; running < count.size(); ++running) {
                rect.bottom = rect.top;
                if (count[running] > 0) {
                    rect.top -= std::max(each * static_cast<float>(count[running]), 1.0F);
                    drawing.fill(rect, running != 0 ? style.theme.accent : hue);
                }
                count[running] += change[running];
            }
            from = column;
        }
        if (first >= schedule.blocks) continue;
        hotspots.push_back(
            {{layout.rect.left, layout.y(first), layout.rect.right, layout.y(end)},
             end == first + 1 ? fmt::format("SM {}", first) : fmt::format("SMs {} to {}", first, end - 1),
             choosing_block(chart.frame, chart.rank_at(first))});
    }
    if (!chart.even || layout.x(1) - layout.x(0) < style.px(5)) return;
    for (u32 wave = 1; wave < schedule.waves() && wave * schedule.places() < chart.started; ++wave) {
        const float x = layout.x(schedule.span_of(wave * schedule.places()).start);
        drawing.line({{x, layout.rect.top}, {x, layout.rect.bottom}}, style.theme.paper, style.px(1.5F));
    }
}

}  // namespace

BlockStage SmChart::stage_of(const model::BlockSpan& placed) const {
    if (latest && !ends_before(*latest, placed)) return BlockStage::Done;
    return placed.position < started ? BlockStage::Running : BlockStage::Waiting;
}

u32 SmChart::rank_at(u32 position) const { return block_at(frame.cursor.order, position, schedule->blocks); }

std::string block_index_text(const run::Frame& frame, u32 rank) {
    const Dim3 grid = frame.outcome->shape().grid;
    return index_text(index_of(rank, grid), LaunchShape{grid}.dimensions());
}

void draw_block_chip(Drawing& drawing, const Style& style, const Rect& rect, const run::Frame& frame, u32 rank,
                     BlockStage stage) {
    const Theme& theme = style.theme;
    const Colour hue = block_colour(frame, rank, theme);
    const float least = std::min(rect.width(), rect.height()), line = std::min(style.px(2), least / 4);
    const float radius = least > style.px(10) ? style.px(3) : 0;
    Colour ink = ink_on_hue;
    if (stage == BlockStage::Done) {
        drawing.fill(rect, hue, radius);
    } else if (stage == BlockStage::Running) {
        drawing.emplace_back(Box{rect.inset(line / 2), blend(theme.paper, hue, 0.3F), theme.accent, radius, line});
        ink = theme.ink;
    } else {
        drawing.outline(rect.inset(line / 4), theme.masked, radius, line / 2);
        ink = theme.muted;
    }
    if (least >= style.text_size(11))
        write_if_room(drawing, style, rect, {block_index_text(frame, rank), Font::Text, ink}, 14);
}

void draw_sm_chart(Drawing& drawing, const Style& style, Rect area, const SmChart& chart,
                   std::vector<Hotspot>& hotspots) {
    const model::BlockSchedule& schedule = *chart.schedule;
    const Theme& theme = style.theme;
    const float size = style.text_size(12), left = area.left;
    const bool all_fit = static_cast<float>(schedule.sms) * size * 1.15F <= area.height() - size * 3;
    ChartLayout layout = {{}, chart.span, all_fit ? schedule.sms : std::min(schedule.sms, schedule.blocks)};
    area.cut_left(style.width(fmt::format("SM {}", layout.rows), Font::Text, size) + size * 0.7F);
    draw_time_axis(drawing, style, area, chart.span);
    const float idle_height = layout.rows < schedule.sms ? size * 1.8F : 0;
    layout.rect = area;
    layout.rect.bottom -= idle_height;
    if (layout.rect.inset(1).empty()) return;
    // Empty places show only while they leave the blocks room for their labels.
    const float roomy = layout.row_height() * 0.84F / static_cast<float>(schedule.per_sm);
    layout.lanes = roomy >= size * 1.2F
                       ? schedule.per_sm
                       : std::min(schedule.per_sm, static_cast<u32>(ceil_div(schedule.blocks, schedule.sms)));
    if (idle_height > 0) {
        const Rect idle = {area.left, layout.rect.bottom, area.right, area.bottom};
        drawing.fill(idle, theme.masked_wash);
        const u32 count = schedule.sms - layout.rows;
        write(drawing, style, idle,
              style.muted(fmt::format("{} {} no block", answer(chart.frame, counted(count, "more SM")),
                                      count == 1 ? "gets" : "get")),
              12, Align::Centre);
    }
    const Rect first = layout.of({.end = schedule.work / schedule.blocks}, schedule.sms);
    const bool apart =
        schedule.blocks <= most_drawn_blocks && first.height() >= style.px(2) && first.width() >= style.px(2.5F);
    draw_rows(drawing, style, layout, left, layout.row_height() >= style.px(6));
    if (chart.frame.view.hidden) return;
    (apart ? draw_blocks : draw_merged)(drawing, style, layout, chart, hotspots);

    if (chart.latest && chart.done < schedule.blocks) {
        const float x = layout.x(chart.latest->end);
        dashed_line(drawing, style, {{x, area.top}, {x, area.bottom}}, theme.ink, style.px(1.5F));
    }
    if (chart.selected && *chart.selected < chart.started) {
        const Rect rect = layout.of(schedule.span_of(*chart.selected), schedule.sms);
        const float grow = std::max((style.px(6) - std::min(rect.width(), rect.height())) / 2, 0.0F);
        drawing.outline(rect.inset(-grow).clipped(area), theme.ink, style.px(2), style.px(2));
    }
}

}  // namespace gridlens::views
