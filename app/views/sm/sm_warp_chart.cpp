#include "app/views/sm/sm_warp_chart.h"

#include <fmt/format.h>

#include <cmath>

#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

using model::WarpActivity;

constexpr u32 range_cycles = 1500;
static_assert(model::modelled_cycles % range_cycles == 0);

constexpr std::array<std::string_view, 6> activity_texts = {"issues an instruction",
                                                            "is ready, but another warp has the turn",
                                                            "waits for the result of its last arithmetic",
                                                            "waits on memory",
                                                            "waits at a barrier",
                                                            "has ended, and its block has not"};

/// The cycles in view, along a row.
struct CycleRange {
    u32 first = 0;
    float left = 0, right = 0;

    u32 end() const { return first + range_cycles; }
    float x(u32 cycle) const {
        return std::lerp(left, right, static_cast<float>(std::clamp(cycle, first, end()) - first) / range_cycles);
    }
};

/// Calls `paint` for each longest run of cycles in the range in which `kind` gives the same.
template <class Kind, class Paint>
void each_run(const model::WarpRow& row, const CycleRange& range, const Kind& kind, const Paint& paint) {
    const auto end = row.intervals.end();
    for (auto interval = row.intervals.begin() + (&row.at(range.first) - row.intervals.data());
         interval != end && interval->from < range.end();) {
        const auto next = std::find_if(interval, end,
                                       [&](const auto& any) { return kind(any.activity) != kind(interval->activity); });
        paint(*interval, next[-1].to);
        interval = next;
    }
}

bool has_barrier(const model::WarpSchedule& turns) {
    return std::ranges::any_of(turns.rows, [](const model::WarpRow& row) {
        return std::ranges::find(row.intervals, WarpActivity::AtBarrier, &model::WarpInterval::activity) !=
               row.intervals.end();
    });
}

void draw_warp(Drawing& drawing, const Style& style, const Rect& area, const WarpChart& chart, const CycleRange& range,
               const model::WarpRow& row, std::vector<Hotspot>& hotspots) {
    const Theme& theme = style.theme;
    const bool marked = chart.picked.marked && &row == &chart.picked_row();
    const float size = style.text_size(11), margin = area.height() * 0.12F;
    const auto every = static_cast<u32>(std::ceil(size / area.height()));
    if (row.warp / model::schedulers_per_sm % every == chart.picked.warp / model::schedulers_per_sm % every) {
        put(drawing, style, {fmt::format("warp {}", row.warp), marked ? Font::TextBold : Font::Text, theme.ink},
            std::clamp(area.height(), size, style.text_size(12)), {area.left, area.centre().y});
    }
    const LaunchShape& shape = chart.frame.outcome->shape();
    hotspots.push_back({{area.left, area.top, range.left, area.bottom},
                        fmt::format("It runs as warp {} of the block does", row.warp % chart.block_warps),
                        choosing_thread(chart.frame, chart.picked.block * shape.block.count() +
                                                         u64{row.warp % chart.block_warps} * warp_size)});

    const auto rect = [&](u32 from, u32 to) {
        return Rect{range.x(from), area.top + margin, range.x(to), area.bottom - margin};
    };
    const auto phase = [](WarpActivity activity) { return std::max(activity, WarpActivity::WaitingForResult); };
    each_run(row, range, phase, [&](const model::WarpInterval& interval, u32 to) {
        const Rect run = rect(interval.from, to);
        const WarpActivity activity = phase(interval.activity);

        if (activity == WarpActivity::AtBarrier) drawing.emplace_back(Box{run, {}, theme.grid_size, 0, style.px(1)});
        if (activity == WarpActivity::WaitingForMemory) {
            const float y = run.centre().y, half = std::min(style.px(1.25F), run.height() / 4);
            drawing.emplace_back(Box{{run.left, y - half, run.right, y + half}, theme.masked});
        }
        if (run.width() < style.px(3)) return;
        const std::string_view text = activity == WarpActivity::WaitingForResult
                                          ? "computes"
                                          : activity_texts.at(static_cast<std::size_t>(activity));
        hotspots.push_back(
            {run, fmt::format("Warp {} {}, for {}", row.warp, text, counted(to - interval.from, "cycle")),
             [cycle = std::max(interval.from, range.first)](scene::State& state) { go_to_cycle(state, cycle); }});
    });
    each_run(row, range, std::identity(), [&](const model::WarpInterval& interval, u32 to) {
        const Rect run = rect(interval.from, to);
        const Rect slim = {run.left, run.top + run.height() / 4, run.right, run.bottom - run.height() / 4};
        if (interval.activity == WarpActivity::Issuing) drawing.emplace_back(Box{run, theme.accent});
        if (interval.activity == WarpActivity::Ready) drawing.emplace_back(Box{slim, theme.hues[1]});
        if (interval.activity == WarpActivity::WaitingForResult) drawing.emplace_back(Box{run, theme.highlight});
    });
}

void draw_scheduler(Drawing& drawing, const Style& style, const Rect& area, const WarpChart& chart,
                    const CycleRange& range, std::vector<Hotspot>& hotspots) {
    const Theme& theme = style.theme;
    write(drawing, style, {area.left, area.top, range.left, area.bottom}, {"scheduler", Font::TextBold, theme.ink}, 12);
    hatched_box(drawing, style, {range.left, area.top, range.right, area.bottom}, theme.masked_wash, theme.frame);
    // Each bar is as high as the share of its cycles in which a warp issued.
    constexpr u32 together = 12;
    std::vector<Rect> bars;
    for (u32 from = range.first; from < range.end(); from += together) {
        const auto idle =
            static_cast<u32>(std::ranges::count(std::span(chart.turns.issuers).subspan(from, together), -1));
        const Rect whole = {std::round(range.x(from)), area.top, std::round(range.x(from + together)), area.bottom};
        Rect bar = whole;
        bar.cut_top(area.height() * static_cast<float>(idle) / together);
        if (bars.empty() || bars.back().top != bar.top) bars.push_back(bar);
        bars.back().right = bar.right;
        hotspots.push_back({whole, fmt::format("Idle in {} of the {} cycles from {}", idle, together, grouped(from)),
                            [from](scene::State& state) { go_to_cycle(state, from); }});
    }
    for (const Rect& bar : bars) {
        if (bar.height() > 0.01F) drawing.emplace_back(Box{bar, theme.accent});
    }
}

void draw_cycles(Drawing& drawing, const Style& style, const Rect& area, const CycleRange& range) {
    const float size = style.text_size(11), y = area.centre().y + style.px(1);
    put(drawing, style, {"cycle", Font::Text, style.theme.muted}, size, {area.left, y});
    for (u32 cycle = range.first; cycle <= range.end(); cycle += range_cycles / (area.width() > size * 40 ? 6 : 3)) {
        put(drawing, style, {grouped(cycle), Font::Text, style.theme.muted}, size, {range.x(cycle), y},
            cycle == range.first   ? Align::Left
            : cycle == range.end() ? Align::Right
                                   : Align::Centre);
    }
}

/// A box for each cycle from the line on, with the warp that issues in it.
void draw_close_up(Drawing& drawing, const Style& style, Rect area, const WarpChart& chart, float labels,
                   std::vector<Hotspot>& hotspots) {
    const Theme& theme = style.theme;
    const float size = style.text_size(12);
    area.cut_left(labels);
    const model::WarpInterval& now = chart.picked_row().at(chart.cycle);
    write(drawing, style, area.cut_top(size * 1.7F),
          {fmt::format("At cycle {}, warp {} {}. From there, these warps issue:", grouped(chart.cycle),
                       chart.picked.warp, activity_texts.at(static_cast<std::size_t>(now.activity))),
           Font::Text, theme.ink},
          12);
    const u32 count = std::clamp(static_cast<u32>(area.width() / (size * 1.8F)), 1U, 48U);
    const float pitch = area.width() / static_cast<float>(count);
    for (u32 cycle = chart.cycle; cycle < std::min(chart.cycle + count, model::modelled_cycles); ++cycle) {
        const Rect box = area.cut_left(pitch).inset(style.px(1));
        const i32 row = chart.turns.issuers[cycle];
        hotspots.push_back({box, fmt::format("Cycle {}: no warp is ready", grouped(cycle)),
                            [cycle](scene::State& state) { go_to_cycle(state, cycle); }});
        if (row < 0) {
            hatched_box(drawing, style, box, theme.masked_wash, theme.frame);
            continue;
        }
        const model::WarpRow& issuer = chart.turns.rows[row];
        drawing.emplace_back(Box{box, theme.accent, {}, style.px(2)});
        write_if_room(drawing, style, box, {std::to_string(issuer.warp), Font::TextBold, theme.on_accent}, 12);
        hotspots.back().tip = fmt::format("Cycle {}: warp {} issues an instruction of line {}", grouped(cycle),
                                          issuer.warp, issuer.at(cycle).line);
    }
}

}  // namespace

std::vector<Hotspot> draw_warp_chart(Drawing& drawing, const Style& style, Rect area, const WarpChart& chart) {
    const Theme& theme = style.theme;
    using enum KeyEntry::Kind;
    std::vector<KeyEntry> key = {{"issuing", theme.accent},
                                 {"result pending", theme.highlight},
                                 {"ready", theme.hues[1]},
                                 {"waiting on memory", theme.masked, Line}};
    if (has_barrier(chart.turns)) key.push_back({"at a barrier", theme.grid_size, Outlined});
    key.push_back({"idle", theme.frame, Hatched});
    const auto rows = static_cast<float>(chart.turns.rows.size());
    area.bottom = std::min(area.bottom, area.top + style.text_size(12) * (11 + 6 * rows));
    draw_key(drawing, style, area, key);

    std::vector<Hotspot> hotspots;
    const float size = style.text_size(12), labels = size * 5.6F;

    if (area.height() >= size * (7 + 1.15F * rows))
        draw_close_up(drawing, style, area.cut_bottom(size * 3.6F), chart, labels, hotspots);
    const CycleRange range = {chart.cycle / range_cycles * range_cycles, area.left + labels, area.right};
    draw_cycles(drawing, style, area.cut_bottom(size * 1.6F), range);
    const Rect plot = area;
    draw_scheduler(drawing, style, area.cut_bottom(std::clamp(area.height() / (rows + 1), size * 1.3F, size * 3)),
                   chart, range, hotspots);
    area.cut_bottom(style.px(5));
    const float height = area.height() / rows;
    if (area.inset(1).empty()) return hotspots;
    for (const model::WarpRow& row : chart.turns.rows)
        draw_warp(drawing, style, area.cut_top(height), chart, range, row, hotspots);
    const float x = range.x(chart.cycle);
    drawing.emplace_back(Path{{{x, plot.top}, {x, plot.bottom}}, {}, theme.ink, style.px(1.5F)});
    return hotspots;
}

void go_to_cycle(scene::State& state, u32 cycle) {
    state.view.hardware.cycle = cycle;
    if (state.cursor.time)
        state.cursor.time->tick = 0;  // a step within a block would hold the cycle where that step is
}

}  // namespace gridlens::views
