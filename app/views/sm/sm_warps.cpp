// The view inside one SM: the warps of one scheduler over cycles, and the cycles in which it has none to issue.
#include <fmt/format.h>

#include "app/views/parts.h"
#include "app/views/sm/sm_chart.h"
#include "app/views/sm/sm_fit.h"
#include "app/views/sm/sm_warp_chart.h"
#include "app/views/sm/sm_work.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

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
            drawing.emplace_back(Box{area, theme.masked_wash});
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
        return {gpu_control(chart_.frame),
                {"Resident warps",
                 fmt::format("On the SM, in whole blocks. Of this kernel's, {} fit.", own),
                 std::clamp<i64>(chart_.frame.view.hardware.resident_warps.value_or(own), least, most),
                 least,
                 most,
                 {},
                 [own](scene::State& state, i64 value) {
                     state.view.hardware.resident_warps =
                         value == own ? std::nullopt : std::optional(static_cast<u32>(value));
                 }},
                {"Cycle",
                 "Which cycle the line and the close-up are at",
                 chart_.cycle,
                 0,
                 model::modelled_cycles - 1,
                 {},
                 [](scene::State& state, i64 value) { go_to_cycle(state, static_cast<u32>(value)); }}};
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
