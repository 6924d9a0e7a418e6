// The view inside one SM: the warps of one scheduler over cycles, and the cycles in which it has none to issue.
#include <fmt/format.h>

#include <cmath>

#include "app/views/sm/sm_chart.h"
#include "app/views/sm/sm_fit.h"
#include "app/views/sm/sm_work.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"
#include "gpu/model/warp_schedule.h"

namespace gridlens::views {
namespace {

/// The warp that has just stepped, or else that of the selected thread.
std::optional<Tick> chosen_warp(const run::Frame& frame) {
    return frame.moment() != nullptr && frame.moment()->block ? frame.moment()->block->tick : focused_warp(frame);
}

struct WarpChart {
    run::Frame frame;
    Tick picked;  ///< its line is the one that the time cursor has that warp on; 0 for none
    u32 block_warps = 0;
    u32 cycle = 0;  ///< that the line and the close-up are at
    model::WarpSchedule turns;
    bool marked = chosen_warp(frame).has_value();  ///< the user chose the picked warp

    const model::WarpRow& picked_row() const { return turns.rows[picked.warp / model::schedulers_per_sm]; }
};

using model::WarpActivity;

constexpr u32 range_cycles = 1500;
static_assert(model::modelled_cycles % range_cycles == 0);

std::string_view text_of(WarpActivity activity) {
    constexpr std::array texts = {"issues an instruction",
                                  "is ready, but another warp has the turn",
                                  "waits for the result of its last arithmetic",
                                  "waits on memory",
                                  "waits at a barrier",
                                  "has ended, and its block has not"};
    return texts.at(static_cast<std::size_t>(activity));
}

Action going_to(u32 cycle) {
    return [cycle](scene::State& state) {
        state.view.hardware.cycle = cycle;
        // A step within a block would hold the cycle where that step is.
        if (state.cursor.time) state.cursor.time->tick = 0;
    };
}

bool has_barrier(const model::WarpSchedule& turns) {
    return std::ranges::any_of(turns.rows, [](const model::WarpRow& row) {
        return std::ranges::count(row.intervals, WarpActivity::AtBarrier, &model::WarpInterval::activity) > 0;
    });
}

/// A row for each warp of one scheduler, with cycles running to the right.
struct WarpPainter : Sketch {
    const WarpChart& chart;
    u32 first = chart.cycle / range_cycles * range_cycles, end = first + range_cycles;  ///< the cycles in view
    float left = 0, right = 0;                                                          ///< where they lie along a row

    float x(u32 cycle) const {
        return std::lerp(left, right, static_cast<float>(std::clamp(cycle, first, end) - first) / range_cycles);
    }

    /// Calls `use` for each longest run of cycles in view in which `kind` gives the same.
    template <class Kind, class Use>
    void each_run(const model::WarpRow& row, const Kind& kind, const Use& use) const {
        const auto all = row.intervals.end();
        for (auto at = row.intervals.begin() + (&row.at(first) - row.intervals.data()); at != all && at->from < end;) {
            const auto next =
                std::find_if(at, all, [&](const auto& any) { return kind(any.activity) != kind(at->activity); });
            use(*at, next[-1].to);
            at = next;
        }
    }

    void draw_warp(const Rect& area, const model::WarpRow& row) const {
        const bool marked = chart.marked && &row == &chart.picked_row();
        const float size = text_size(11), margin = area.height() * 0.12F;
        const auto every = static_cast<u32>(std::ceil(size / area.height()));
        if (row.warp / model::schedulers_per_sm % every == chart.picked.warp / model::schedulers_per_sm % every) {
            put({fmt::format("warp {}", row.warp), marked ? Font::TextBold : Font::Text, theme.ink},
                std::clamp(area.height(), size, text_size(12)), {area.left, area.centre().y});
        }
        hotspot({area.left, area.top, left, area.bottom},
                fmt::format("It runs as warp {} of the block does", row.warp % chart.block_warps),
                choosing_block(chart.frame, chart.picked.block, row.warp % chart.block_warps));

        const float top = area.top + margin, bottom = area.bottom - margin;
        const auto phase = [](WarpActivity activity) { return std::max(activity, WarpActivity::WaitingForResult); };
        each_run(row, phase, [&](const model::WarpInterval& interval, u32 to) {
            const Rect run = {x(interval.from), top, x(to), bottom};
            const WarpActivity activity = phase(interval.activity);
            if (activity == WarpActivity::AtBarrier) outline(run, theme.grid_size);
            if (activity == WarpActivity::WaitingForMemory) {
                const float y = run.centre().y, half = std::min(px(1.25F), run.height() / 4);
                fill({run.left, y - half, run.right, y + half}, theme.masked);
            }
            if (run.width() < px(3)) return;
            const std::string_view text = activity == WarpActivity::WaitingForResult ? "computes" : text_of(activity);
            hotspot(run, fmt::format("Warp {} {}, for {}", row.warp, text, counted(to - interval.from, "cycle")),
                    going_to(std::max(interval.from, first)));
        });
        each_run(row, std::identity(), [&](const model::WarpInterval& interval, u32 to) {
            const Rect run = {x(interval.from), top, x(to), bottom};
            const Rect slim = {run.left, run.top + run.height() / 4, run.right, run.bottom - run.height() / 4};
            if (interval.activity == WarpActivity::Issuing) fill(run, theme.accent);
            if (interval.activity == WarpActivity::Ready) fill(slim, theme.hues[1]);
            if (interval.activity == WarpActivity::WaitingForResult) fill(run, theme.highlight);
        });
    }

    void draw_scheduler(const Rect& area) const {
        write({area.left, area.top, left, area.bottom}, bold("scheduler"), 12);
        hatched_box({left, area.top, right, area.bottom}, theme.masked_wash, theme.frame);
        // Each bar is as high as the share of its cycles in which a warp issued.
        constexpr u32 together = 12;
        std::vector<Rect> bars;
        for (u32 from = first; from < end; from += together) {
            const auto idle = std::ranges::count(std::span(chart.turns.issuers).subspan(from, together), -1);
            const Rect whole = {std::round(x(from)), area.top, std::round(x(from + together)), area.bottom};
            Rect bar = whole;
            bar.cut_top(area.height() * static_cast<float>(idle) / together);
            if (bars.empty() || bars.back().top != bar.top) bars.push_back(bar);
            bars.back().right = bar.right;
            hotspot(whole, fmt::format("Idle in {} of the {} cycles from {}", idle, together, grouped(from)),
                    going_to(from));
        }
        for (const Rect& bar : bars) {
            if (bar.height() > 0.01F) fill(bar, theme.accent);
        }
    }

    void draw_cycles(const Rect& area) const {
        const float size = text_size(11), y = area.centre().y + px(1);
        put(muted("cycle"), size, {area.left, y});
        for (u32 cycle = first; cycle <= end; cycle += range_cycles / (area.width() > size * 40 ? 6 : 3)) {
            const Align align = cycle == first ? Align::Left : cycle == end ? Align::Right : Align::Centre;
            put(muted(grouped(cycle)), size, {x(cycle), y}, align);
        }
    }

    /// A box for each cycle from the line on, with the warp that issues in it.
    void draw_close_up(Rect area, float labels) const {
        const float size = text_size(12);
        area.cut_left(labels);
        const model::WarpInterval& now = chart.picked_row().at(chart.cycle);
        write(area.cut_top(size * 1.7F),
              plain(fmt::format("At cycle {}, warp {} {}. From there, these warps issue:", grouped(chart.cycle),
                                chart.picked.warp, text_of(now.activity))),
              12);
        const u32 count = std::clamp(static_cast<u32>(area.width() / (size * 1.8F)), 1U, 48U);
        const float pitch = area.width() / static_cast<float>(count);
        for (u32 cycle = chart.cycle; cycle < std::min(chart.cycle + count, model::modelled_cycles); ++cycle) {
            const Rect cell = area.cut_left(pitch).inset(px(1));
            const i32 row = chart.turns.issuers[cycle];
            hotspot(cell, fmt::format("Cycle {}: no warp is ready", grouped(cycle)), going_to(cycle));
            if (row < 0) {
                hatched_box(cell, theme.masked_wash, theme.frame);
                continue;
            }
            const model::WarpRow& issuer = chart.turns.rows[row];
            fill(cell, theme.accent, 2);
            write_if_room(cell, {std::to_string(issuer.warp), Font::TextBold, theme.on_accent}, 12);
            hotspots.back().tip = fmt::format("Cycle {}: warp {} issues an instruction of line {}", grouped(cycle),
                                              issuer.warp, issuer.at(cycle).line);
        }
    }

    void paint(Rect area) {
        using enum KeyEntry::Kind;
        std::vector<KeyEntry> key = {{"issuing", theme.accent},
                                     {"result pending", theme.highlight},
                                     {"ready", theme.hues[1]},
                                     {"waiting on memory", theme.masked, Line}};
        if (has_barrier(chart.turns)) key.push_back({"at a barrier", theme.grid_size, Outlined});
        key.push_back({"idle", theme.frame, Hatched});
        const auto rows = static_cast<float>(chart.turns.rows.size());
        area.bottom = std::min(area.bottom, area.top + text_size(12) * (11 + 6 * rows));
        draw_key(area, key);

        const float size = text_size(12), labels = size * 5.6F;
        if (area.height() >= size * (7 + 1.15F * rows)) draw_close_up(area.cut_bottom(size * 3.6F), labels);
        left = area.left + labels;
        right = area.right;
        draw_cycles(area.cut_bottom(size * 1.6F));
        const Rect plot = area;
        draw_scheduler(area.cut_bottom(std::clamp(area.height() / (rows + 1), size * 1.3F, size * 3)));
        area.cut_bottom(px(5));
        const float height = area.height() / rows;
        if (area.inset(1).empty()) return;
        for (const model::WarpRow& row : chart.turns.rows) draw_warp(area.cut_top(height), row);
        line({{x(chart.cycle), plot.top}, {x(chart.cycle), plot.bottom}}, theme.ink, 1.5F);
    }
};

Tick picked_in(const run::Frame& frame) {
    if (const auto chosen = chosen_warp(frame)) return *chosen;
    if (!frame.cursor.time) return {};
    const Order order = frame.cursor.order;
    const u64 blocks = frame.outcome->shape().grid.count();
    const u64 next = std::min(blocks_before(order, frame.cursor.time->wave, blocks), blocks - 1);
    return {block_at(order, static_cast<u32>(next), static_cast<u32>(blocks))};
}

class WarpsDiagram final : public Diagram {
public:
    WarpsDiagram(run::Frame frame, SmFit fit, Tick picked, const BlockPaths& paths)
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

    void paint(const Sketch& sketch, Rect area) const override {
        const u32 grid_blocks = static_cast<u32>(ceil_div(chart_.frame.outcome->shape().grid.count(), fit_.gpu.sms));
        sketch.draw_headlines(
            area, {{answer(chart_.frame, fmt::format("{:.0f}%", busy())), "of cycles busy", sketch.theme.accent},
                   {answer(chart_.frame, counted(u64{blocks_} * chart_.block_warps, "warp")),
                    fmt::format("resident, in {}{}", counted(blocks_, "block"),
                                blocks_ > std::min(fit_.occupancy.blocks, grid_blocks) ? " (what if)" : "")},
                   {answer(chart_.frame, counted(chart_.turns.rows.size(), "warp")),
                    "on this scheduler, one of the SM's 4"}});
        if (!chart_.frame.view.hidden) return WarpPainter{sketch, chart_}.paint(area);
        // Even the number of rows is an answer.
        sketch.fill(area, sketch.theme.masked_wash);
        sketch.write(area, {"?", Font::TextBold, sketch.theme.muted}, 40, Align::Centre);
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
        cycle.set = [](scene::State& state, i64 value) { going_to(static_cast<u32>(value))(state); };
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
    const Tick picked = picked_in(frame);
    const auto paths = block_paths_of(frame, picked.block, context.cache, context.control);
    if (paths->warps.empty()) {
        return remark(fmt::format("The launch was stopped before block {} ran. Select an earlier block.",
                                  block_index_text(frame, picked.block)));
    }
    return std::make_shared<WarpsDiagram>(frame, std::move(fit), picked, *paths);
}

}  // namespace gridlens::views
