// The view inside one SM: the warps of one scheduler over cycles, and the cycles in which it has none to issue.
#include <fmt/format.h>

#include <cmath>

#include "app/views/parts.h"
#include "app/views/sm/sm_chart.h"
#include "app/views/sm/sm_fit.h"
#include "app/views/sm/sm_work.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"
#include "gpu/model/warp_schedule.h"

namespace gridlens::views {
namespace {

struct PickedWarp {
    u32 block = 0, warp = 0;  ///< the block's rank, and one of its warps
    u32 line = 0;             ///< that the time cursor has that warp on; 0 for none
    bool marked = false;      ///< the user chose the warp
};

struct WarpChart {
    run::Frame frame;
    PickedWarp picked;
    u32 block_warps = 0;
    u32 cycle = 0;  ///< that the line and the close-up are at
    model::WarpSchedule turns;

    const model::WarpRow& picked_row() const { return turns.rows[picked.warp / model::schedulers_per_sm]; }
};

using model::WarpActivity;

constexpr u32 range_cycles = 1500;
static_assert(model::modelled_cycles % range_cycles == 0);

constexpr std::array<std::string_view, 6> activity_texts = {"issues an instruction",
                                                            "is ready, but another warp has the turn",
                                                            "waits for the result of its last arithmetic",
                                                            "waits on memory",
                                                            "waits at a barrier",
                                                            "has ended, and its block has not"};

void go_to_cycle(scene::State& state, u32 cycle) {
    state.view.hardware.cycle = cycle;
    if (state.cursor.time)
        state.cursor.time->tick = 0;  // a step within a block would hold the cycle where that step is
}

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
    hotspots.push_back({{area.left, area.top, range.left, area.bottom},
                        fmt::format("It runs as warp {} of the block does", row.warp % chart.block_warps),
                        choosing_block(chart.frame, chart.picked.block, row.warp % chart.block_warps)});

    const auto rect = [&](u32 from, u32 to) {
        return Rect{range.x(from), area.top + margin, range.x(to), area.bottom - margin};
    };
    const auto phase = [](WarpActivity activity) { return std::max(activity, WarpActivity::WaitingForResult); };
    each_run(row, range, phase, [&](const model::WarpInterval& interval, u32 to) {
        const Rect run = rect(interval.from, to);
        const WarpActivity activity = phase(interval.activity);

        if (activity == WarpActivity::AtBarrier) drawing.outline(run, theme.grid_size, 0, style.px(1));
        if (activity == WarpActivity::WaitingForMemory) {
            const float y = run.centre().y, half = std::min(style.px(1.25F), run.height() / 4);
            drawing.fill({run.left, y - half, run.right, y + half}, theme.masked);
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
        if (interval.activity == WarpActivity::Issuing) drawing.fill(run, theme.accent);
        if (interval.activity == WarpActivity::Ready) drawing.fill(slim, theme.hues[1]);
        if (interval.activity == WarpActivity::WaitingForResult) drawing.fill(run, theme.highlight);
    });
}

void draw_scheduler(Drawing& drawing, const Style& style, const Rect& area, const WarpChart& chart,
                    const CycleRange& range, std::vector<Hotspot>& hotspots) {
    const Theme& theme = style.theme;
    write(drawing, style, {area.left, area.top, range.left, area.bottom}, style.bold("scheduler"), 12);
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
        if (bar.height() > 0.01F) drawing.fill(bar, theme.accent);
    }
}

void draw_cycles(Drawing& drawing, const Style& style, const Rect& area, const CycleRange& range) {
    const float size = style.text_size(11), y = area.centre().y + style.px(1);
    put(drawing, style, style.muted("cycle"), size, {area.left, y});
    for (u32 cycle = range.first; cycle <= range.end(); cycle += range_cycles / (area.width() > size * 40 ? 6 : 3)) {
        put(drawing, style, style.muted(grouped(cycle)), size, {range.x(cycle), y},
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
          style.plain(fmt::format("At cycle {}, warp {} {}. From there, these warps issue:", grouped(chart.cycle),
                                  chart.picked.warp, activity_texts.at(static_cast<std::size_t>(now.activity)))),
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
        drawing.fill(box, theme.accent, style.px(2));
        write_if_room(drawing, style, box, {std::to_string(issuer.warp), Font::TextBold, theme.on_accent}, 12);
        hotspots.back().tip = fmt::format("Cycle {}: warp {} issues an instruction of line {}", grouped(cycle),
                                          issuer.warp, issuer.at(cycle).line);
    }
}

/// A row for each warp of one scheduler, with cycles running to the right.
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
    drawing.line({{x, plot.top}, {x, plot.bottom}}, theme.ink, style.px(1.5F));
    return hotspots;
}

PickedWarp picked_in(const run::Frame& frame) {
    if (frame.moment() != nullptr && frame.moment()->block) {
        const Tick& tick = frame.moment()->block->tick;
        return {tick.block, tick.warp, tick.line, true};
    }
    const LaunchShape& shape = frame.outcome->shape();
    if (const auto thread = focused_thread(frame)) {
        return {static_cast<u32>(*thread / shape.block.count()),
                static_cast<u32>(*thread % shape.block.count() / warp_size), 0, true};
    }
    if (!frame.cursor.time) return {};
    const Order order = frame.cursor.order;
    const u64 next =
        std::min(blocks_before(order, frame.cursor.time->wave, shape.grid.count()), shape.grid.count() - 1);
    return {block_at(order, static_cast<u32>(next), static_cast<u32>(shape.grid.count()))};
}

class WarpsDiagram final : public Diagram {
public:
    WarpsDiagram(run::Frame frame, SmFit fit, PickedWarp picked, const BlockPaths& paths)
        : chart_{std::move(frame), picked, fit.occupancy.warp_slots.each},
          fit_(std::move(fit)),
          optimised_(paths.optimised) {
        const model::Occupancy& held = fit_.occupancy;
        const scene::Hardware& hardware = chart_.frame.view.hardware;
        most_blocks_ = std::min(held.warp_slots.blocks, held.block_slots.blocks);
        blocks_ = hardware.resident_warps ? std::clamp(*hardware.resident_warps / chart_.block_warps, 1U, most_blocks_)
                                          : held.blocks;
        chart_.turns = schedule_warps(*paths.code, paths.warps, blocks_, picked.warp % model::schedulers_per_sm);
        const std::vector<model::WarpInterval>& intervals = chart_.picked_row().intervals;
        const auto on_line = std::ranges::find_if(intervals, [&](const model::WarpInterval& interval) {
            return interval.activity == model::WarpActivity::Issuing && interval.line == picked.line;
        });
        chart_.cycle = picked.line != 0 && on_line != intervals.end()
                           ? on_line->from
                           : std::min(hardware.cycle.value_or(0), model::modelled_cycles - 1);
    }

    std::vector<Hotspot> draw(Drawing& drawing, const Style& style, Rect area) const override {
        const Theme& theme = style.theme;
        const u32 grid_blocks = static_cast<u32>(ceil_div(chart_.frame.outcome->shape().grid.count(), fit_.gpu.sms));
        draw_headlines(drawing, style, area,
                       {{answer(chart_.frame, fmt::format("{:.0f}%", busy())), "of cycles busy", theme.accent},
                        {answer(chart_.frame, counted(u64{blocks_} * chart_.block_warps, "warp")),
                         fmt::format("resident, in {}{}", counted(blocks_, "block"),
                                     blocks_ > std::min(fit_.occupancy.blocks, grid_blocks) ? " (what if)" : "")},
                        {answer(chart_.frame, counted(chart_.turns.rows.size(), "warp")),
                         "on this scheduler, one of the SM's 4"}});
        if (chart_.frame.view.hidden) {
            // Even the number of rows is an answer.
            drawing.fill(area, theme.masked_wash);
            write(drawing, style, area, {"?", Font::TextBold, theme.muted}, 40, Align::Centre);
            return {};
        }
        return draw_warp_chart(drawing, style, area, chart_);
    }

    std::string basis() const override {
        return fmt::format(
            "A model of {} cycles. The SM is kept full of copies of block {}, with its own {}. Arithmetic takes {} "
            "cycles, shared memory and L1 hits {}, and global loads {}. Stores never wait, and bandwidth is no limit. "
            "{}",
            grouped(model::modelled_cycles), block_index_text(chart_.frame, chart_.picked.block),
            counted_code_text(optimised_), model::arithmetic_latency, model::near_latency, model::far_latency,
            fit_.assumed_because);
    }

    Facts facts() const override {
        return {{"busy", busy()},
                {"idle", 100 - busy()},
                {"resident_warps", blocks_ * chart_.block_warps},
                {"resident_blocks", blocks_},
                {"scheduler_warps", static_cast<double>(chart_.turns.rows.size())},
                {"schedulers", model::schedulers_per_sm},
                {"latency", model::far_latency},
                {"arithmetic_latency", model::arithmetic_latency},
                {"cycle", chart_.cycle}};
    }

    std::vector<ViewControl> controls() const override {
        const i64 least = chart_.block_warps, most = least * most_blocks_, own = fit_.occupancy.warps;
        const std::string tip = fmt::format("On the SM, in whole blocks. Of this kernel's, {} fit.", own);
        const i64 warps = std::clamp<i64>(chart_.frame.view.hardware.resident_warps.value_or(own), least, most);
        ViewControl cycle = {"Cycle", "Which cycle the line and the close-up are at", chart_.cycle, 0,
                             model::modelled_cycles - 1};
        cycle.set = [](scene::State& state, i64 value) { go_to_cycle(state, static_cast<u32>(value)); };
        return {gpu_control(chart_.frame),
                hardware_slider({"Resident warps", tip, warps, least, most}, &scene::Hardware::resident_warps, own),
                cycle};
    }

    u32 marked_line() const override {
        return chart_.frame.view.hidden ? 0 : chart_.picked_row().at(chart_.cycle).line;
    }

private:
    double busy() const { return 100.0 * chart_.turns.busy_cycles / model::modelled_cycles; }

    WarpChart chart_;
    SmFit fit_;
    bool optimised_;
    u32 blocks_ = 0, most_blocks_ = 0;
};

}  // namespace

std::shared_ptr<const Diagram> make_warps_diagram(const run::Frame& frame, const ViewContext& context) {
    if (auto refused = if_refused(frame)) return refused;
    SmFit fit = sm_fit_of(frame, context.cache, context.control);
    if (fit.occupancy.blocks == 0) return no_block_fits(frame, fit);
    const PickedWarp picked = picked_in(frame);
    const auto paths = block_paths_of(frame, picked.block, context.cache, context.control);
    if (paths->warps.empty()) {
        return remark(fmt::format("The launch was stopped before block {} ran. Select an earlier block.",
                                  block_index_text(frame, picked.block)));
    }
    return std::make_shared<WarpsDiagram>(frame, std::move(fit), picked, *paths);
}

}  // namespace gridlens::views
