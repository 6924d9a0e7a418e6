#include "app/views/sm/sm_chart.h"

#include <fmt/format.h>

#include <cmath>

#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

constexpr std::size_t most_drawn_blocks = 2500;

struct ChartPainter : Sketch {
    const SmChart& chart;
    const model::BlockSchedule& schedule = *chart.schedule;
    float size = text_size(12);
    Rect plot;
    u32 rows = 0;   ///< SMs; those that get no block may be left out
    u32 lanes = 0;  ///< places in each

    float row_height() const { return plot.height() / static_cast<float>(rows); }
    float x(double time) const { return plot.left + plot.width() * static_cast<float>(time / chart.span); }
    float y(u32 sm) const { return plot.top + row_height() * static_cast<float>(sm); }
    float gap() const { return std::min(row_height() * 0.16F, 10.0F); }

    Rect rect_of(const model::BlockSpan& placed) const {
        const u32 lane = placed.place / schedule.sms;
        const float height = (row_height() - gap()) / static_cast<float>(lanes);
        const float top = y(placed.place % schedule.sms) + height * static_cast<float>(lane);
        return {x(placed.start), top, x(placed.end), top + height};
    }

    /// Cuts the labels' room off `area`.
    void draw_time_axis(Rect& area) const {
        write(area.cut_bottom(size * 1.3F), muted("time; a typical block takes 1"), 12, Align::Centre);
        const Rect labels = area.cut_bottom(size * 1.6F);
        const model::Scale axis = {0, chart.span};
        const int most =
            std::min(static_cast<int>(area.width() / (size * 4.5F)), static_cast<int>(std::min(chart.span, 99.0)) + 3);
        for (const double time : axis.ticks(std::max(most, 2))) {
            if (time != std::floor(time)) continue;
            const float at = std::lerp(area.left, area.right, static_cast<float>(axis.position(time)));
            line({{at, labels.top}, {at, labels.top + size / 3}}, theme.frame);
            const Run text = muted(grouped(static_cast<u64>(time)));
            const float taken = width(text, size);
            put(text, size, {std::min(at - taken / 2, area.right - taken), labels.bottom - size * 0.6F});
        }
    }

    void draw_rows(float left) const {
        const bool tracks = row_height() >= px(6);
        u32 every = 1;
        while (row_height() * static_cast<float>(every) < size * 1.15F) every *= 2;
        if (!tracks) fill(plot, theme.masked_wash);
        for (u32 sm = 0; sm < rows; ++sm) {
            const Rect row = {plot.left, y(sm), plot.right, y(sm + 1) - gap()};
            if (tracks) fill(row, theme.masked_wash);
            if (sm % every != 0) continue;
            put(plain(fmt::format("SM {}", sm)), size, {left, std::max(row.centre().y, plot.top + size * 0.3F)});
        }
    }

    void draw_blocks() const {
        for (const model::BlockSpan& placed : schedule.spans) {
            const BlockStage stage = chart.stage_of(placed);
            if (stage == BlockStage::Waiting) break;
            const u32 rank = chart.rank_at(placed.position);
            Rect rect = rect_of(placed);
            hotspot(rect,
                    fmt::format("Block {} is on SM {} from {:.2f} to {:.2f}", block_index_text(chart.frame, rank),
                                placed.place % schedule.sms, placed.start, placed.end),
                    choosing_block(chart.frame, rank));
            rect.right = std::max(rect.right - std::min(rect.width() / 5, px(2)), rect.left + 1);
            if (rect.height() > px(5)) rect.bottom -= px(1);
            draw_block_chip(*this, rect, chart.frame, rank, stage);
        }
    }

    /// Each band of SMs is filled, at each time, to the share of its places that are taken.
    void draw_merged() const {
        const auto together = static_cast<u32>(std::ceil(px(6) / row_height()));
        const auto columns = static_cast<std::size_t>(std::max(plot.width() / px(2), 1.0F));
        const double step = chart.span / static_cast<double>(columns);
        // For each band and column, the changes in how many finished and running blocks are there.
        std::vector changes(ceil_div(rows, together), std::vector<std::array<i32, 2>>(columns + 1));
        for (const model::BlockSpan& placed : schedule.spans) {
            const BlockStage stage = chart.stage_of(placed);
            if (stage == BlockStage::Waiting) break;
            const auto column = [&](double time) { return std::min<std::size_t>(std::lround(time / step), columns); };
            auto& band = changes[placed.place % schedule.sms / together];
            ++band[column(placed.start)][stage == BlockStage::Running ? 1 : 0];
            --band[column(placed.end)][stage == BlockStage::Running ? 1 : 0];
        }
        const Colour hue = theme.hues[picture::mixed_hue];
        for (u32 first = 0; first < rows; first += together) {
            const u32 end = std::min(first + together, rows);
            const float bottom = y(end) - (together == 1 ? gap() : px(1));
            const float each = (bottom - y(first)) / static_cast<float>((end - first) * lanes);
            std::array<i32, 2> count{};
            for (std::size_t column = 0, from = 0; column <= columns; ++column) {
                const std::array<i32, 2> change = changes[first / together][column];
                if (change == std::array<i32, 2>{}) continue;
                Rect rect = {x(static_cast<double>(from) * step), bottom, x(static_cast<double>(column) * step)};
                for (std::size_t running = 0; running < count.size(); ++running) {
                    rect.bottom = rect.top;
                    if (count[running] > 0) {
                        rect.top -= std::max(each * static_cast<float>(count[running]), 1.0F);
                        fill(rect, running != 0 ? theme.accent : hue);
                    }
                    count[running] += change[running];
                }
                from = column;
            }
            if (first >= schedule.blocks) continue;
            hotspot({plot.left, y(first), plot.right, y(end)},
                    end == first + 1 ? fmt::format("SM {}", first) : fmt::format("SMs {} to {}", first, end - 1),
                    choosing_block(chart.frame, chart.rank_at(first)));
        }
        if (!chart.even || x(1) - x(0) < px(5)) return;
        for (u32 wave = 1; wave < schedule.waves() && wave * schedule.places() < chart.started; ++wave) {
            const float at = x(schedule.span_of(wave * schedule.places()).start);
            line({{at, plot.top}, {at, plot.bottom}}, theme.paper, 1.5F);
        }
    }

    void paint(Rect area) {
        const float left = area.left;
        const bool all_fit = static_cast<float>(schedule.sms) * size * 1.15F <= area.height() - size * 3;
        rows = all_fit ? schedule.sms : std::min(schedule.sms, schedule.blocks);
        area.cut_left(width(fmt::format("SM {}", rows), Font::Text, size) + size * 0.7F);
        draw_time_axis(area);
        const float idle_height = rows < schedule.sms ? size * 1.8F : 0;
        plot = area;
        plot.bottom -= idle_height;
        if (plot.inset(1).empty()) return;
        // Empty places show only while they leave the blocks room for their labels.
        const float roomy = row_height() * 0.84F / static_cast<float>(schedule.per_sm);
        lanes = roomy >= size * 1.2F
                    ? schedule.per_sm
                    : std::min(schedule.per_sm, static_cast<u32>(ceil_div(schedule.blocks, schedule.sms)));
        if (idle_height > 0) {
            const Rect idle = {area.left, plot.bottom, area.right, area.bottom};
            fill(idle, theme.masked_wash);
            const u32 count = schedule.sms - rows;
            const std::string which = answer(chart.frame, counted(count, "more SM"));
            write(idle, muted(fmt::format("{} {} no block", which, count == 1 ? "gets" : "get")), 12, Align::Centre);
        }
        const Rect first = rect_of({.end = schedule.work / schedule.blocks});
        const bool apart = schedule.blocks <= most_drawn_blocks && first.height() >= px(2) && first.width() >= px(2.5F);
        draw_rows(left);
        if (chart.frame.view.hidden) return;
        apart ? draw_blocks() : draw_merged();

        if (chart.latest && chart.done < schedule.blocks) {
            const float at = x(chart.latest->end);
            dashed_line({{at, area.top}, {at, area.bottom}}, theme.ink, 1.5F);
        }
        if (chart.selected && *chart.selected < chart.started) {
            const Rect rect = rect_of(schedule.span_of(*chart.selected));
            const float grow = std::max((px(6) - std::min(rect.width(), rect.height())) / 2, 0.0F);
            outline(rect.inset(-grow).clipped(area), theme.ink, 2, 2);
        }
    }
};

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

void draw_block_chip(const Sketch& sketch, const Rect& rect, const run::Frame& frame, u32 rank, BlockStage stage) {
    const Theme& theme = sketch.theme;
    const Colour hue = block_colour(frame, rank, theme);
    const float least = std::min(rect.width(), rect.height()), line = std::min(sketch.px(2), least / 4);
    const float radius = least > sketch.px(10) ? sketch.px(3) : 0;
    Colour ink = ink_on_hue;
    if (stage == BlockStage::Done) {
        sketch.drawing.fill(rect, hue, radius);
    } else if (stage == BlockStage::Running) {
        sketch.drawing.emplace_back(
            Box{rect.inset(line / 2), blend(theme.paper, hue, 0.3F), theme.accent, radius, line});
        ink = theme.ink;
    } else {
        sketch.drawing.outline(rect.inset(line / 4), theme.masked, radius, line / 2);
        ink = theme.muted;
    }
    if (least >= sketch.text_size(11)) sketch.write_if_room(rect, {block_index_text(frame, rank), Font::Text, ink}, 14);
}

void draw_sm_chart(const Sketch& sketch, Rect area, const SmChart& chart) { ChartPainter{sketch, chart}.paint(area); }

}  // namespace gridlens::views
