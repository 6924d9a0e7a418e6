// The view of blocks on SMs, as a model: the queue, and the waves in which its blocks land.
#include <fmt/format.h>

#include <cmath>

#include "app/run/gpus.h"
#include "app/views/sm/sm_chart.h"
#include "app/views/sm/sm_fit.h"
#include "app/views/sm/sm_placement.h"
#include "app/views/sm/sm_work.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

/// While the slider is in use, the time axis is at least this long, so that a launch visibly shrinks.
constexpr double steady_span = 8;

std::vector<ViewControl> controls_of(const run::Frame& frame, u32 own_sms) {
    const u32 sms = frame.view.hardware.sms.value_or(own_sms);
    const std::string tip = fmt::format("The same grid on a smaller or a larger GPU. This one has {}.", own_sms);
    return {gpu_control(frame),
            hardware_slider({"SMs", tip, sms, 1, std::max({sms, own_sms, 192U})}, &scene::Hardware::sms, own_sms)};
}

class BlocksDiagram final : public Diagram {
public:
    BlocksDiagram(SmChart chart, SmFit fit, std::shared_ptr<const BlockWork> work, double on_one_sm)
        : chart_(std::move(chart)), fit_(std::move(fit)), work_(std::move(work)), on_one_sm_(on_one_sm) {}

    void paint(const Sketch& sketch, Rect area) const override {
        const auto short_number = [](double value) {
            return value >= 100 ? grouped(std::llround(value)) : fmt::format("{:.1f}", value);
        };
        sketch.draw_headlines(
            area, {{counted(schedule_.sms, "SM"), counted(schedule_.per_sm, "block") + " at a time on each"},
                   {answer(frame_, grouped(schedule_.waves())),
                    schedule_.waves() == 1 && !frame_.view.hidden ? "wave" : "waves"},
                   {answer(frame_, short_number(schedule_.end)), "time", sketch.theme.accent},
                   {answer(frame_, short_number(on_one_sm_ / schedule_.end) + "×"), "as fast as 1 SM"},
                   {answer(frame_, filled() < 1 ? "under 1%" : fmt::format("{:.0f}%", filled())), "of places in use"}});
        draw_queue(sketch, area);
        draw_sm_chart(sketch, area, chart_);
    }

    std::string basis() const override {
        const std::string sample = work_->ranks.size() == schedule_.blocks
                                       ? ""
                                       : fmt::format(" (sampled in {})", counted(work_->ranks.size(), "block"));
        return fmt::format(
            "A model of the {}. It takes {}. A block lasts as long as its busiest warp's count of {}{}. Blocks "
            "do not slow each other here, and a GPU promises no order. {}",
            fit_.gpu.name, fit_.registers_text(), counted_code_text(work_->optimised), sample, fit_.assumed_because);
    }

    Facts facts() const override {
        Facts facts = {{"sms", schedule_.sms},
                       {"blocks_per_sm", schedule_.per_sm},
                       {"at_once", schedule_.places()},
                       {"waves", schedule_.waves()},
                       {"last_wave", schedule_.blocks - (schedule_.waves() - 1) * schedule_.places()},
                       {"idle_sms", schedule_.sms - std::min(schedule_.sms, schedule_.blocks)},
                       {"time", schedule_.end},
                       {"speedup", on_one_sm_ / schedule_.end},
                       {"filled", filled()},
                       {"done", chart_.done},
                       {"running", chart_.started - chart_.done},
                       {"waiting", schedule_.blocks - chart_.started}};
        if (chart_.selected) facts["selected_sm"] = schedule_.span_of(*chart_.selected).place % schedule_.sms;
        return facts;
    }

    std::vector<ViewControl> controls() const override { return controls_of(frame_, fit_.gpu.sms); }

private:
    double filled() const { return 100 * schedule_.work / schedule_.end / schedule_.places(); }

    void draw_queue(const Sketch& sketch, Rect& area) const {
        const u32 running = chart_.started - chart_.done, waiting = schedule_.blocks - chart_.started;
        const bool hidden = frame_.view.hidden;
        std::string text = "The queue of " + counted(schedule_.blocks, "block");
        if (!hidden && chart_.done < schedule_.blocks)
            text += fmt::format(": {} done, {} running, {} waiting", grouped(chart_.done), grouped(running),
                                grouped(waiting));
        sketch.write(area.cut_top(sketch.text_size(12) * 1.4F), sketch.plain(text), 12);
        const Rect strip = area.cut_top(std::clamp(area.height() * 0.08F, sketch.text_size(12) * 1.4F, sketch.px(30)));
        area.cut_top(sketch.px(9));
        const float pitch = std::min(strip.width() / static_cast<float>(schedule_.blocks), sketch.px(64));
        const auto part = [&](u32 first, u32 end) {
            return Rect{strip.left + pitch * static_cast<float>(first), strip.top,
                        strip.left + pitch * static_cast<float>(end), strip.bottom};
        };
        if (pitch >= sketch.px(4)) {
            for (const model::BlockSpan& span : schedule_.spans) {
                const u32 rank = chart_.rank_at(span.position);
                Rect chip = part(span.position, span.position + 1);
                sketch.hotspot(chip, "Block " + block_index_text(frame_, rank), choosing_block(frame_, rank));
                chip.right -= std::min(pitch / 6, sketch.px(2));
                draw_block_chip(sketch, chip, frame_, rank, hidden ? BlockStage::Waiting : chart_.stage_of(span));
            }
        } else {
            sketch.outline(strip, sketch.theme.masked);
            if (!hidden) sketch.fill(part(0, chart_.done), sketch.theme.hues[picture::mixed_hue]);
            if (!hidden) sketch.fill(part(chart_.done, chart_.started), sketch.theme.accent);
        }
        if (chart_.selected) sketch.outline(part(*chart_.selected, *chart_.selected + 1), sketch.theme.ink, 2, 2);
    }

    SmChart chart_;
    const run::Frame& frame_ = chart_.frame;
    const model::BlockSchedule& schedule_ = *chart_.schedule;
    SmFit fit_;
    std::shared_ptr<const BlockWork> work_;
    double on_one_sm_;
};

}  // namespace

std::shared_ptr<const Diagram> make_sms_diagram(const run::Frame& frame, const ViewContext& context) {
    if (auto refused = if_refused(frame)) return refused;
    const scene::Hardware& hardware = frame.view.hardware;
    const Record& record = frame.outcome->record;
    if (record.engine != Engine::Simulator && !hardware.sms &&
        (hardware.gpu.empty() || lowered(hardware.gpu) == run::attached_id)) {
        return make_placement_diagram(frame, context.cache, controls_of(frame, record.sm_count));
    }
    const auto stuck = [](const Fault& fault) {
        return fault.kind == FindingKind::NoProgress && fault.halt == Halt::Stuck;
    };
    if (std::ranges::any_of(frame.outcome->summary().faults, stuck))
        return remark("A block of this launch did not finish, so there is no telling when its place comes free.");
    SmFit fit = sm_fit_of(frame, context.cache, context.control);
    if (fit.occupancy.blocks == 0) return no_block_fits(frame, fit);

    const auto blocks = static_cast<u32>(frame.outcome->shape().grid.count());
    const Order order = frame.cursor.order;
    const auto work = block_work_of(frame, context.cache, context.control);
    std::vector<u64> lengths = work->issued.empty() ? std::vector<u64>{1} : work->issued;
    std::ranges::sort(lengths);
    const auto duration = [&, unit = static_cast<double>(lengths[lengths.size() / 2])](u32 position) {
        return work->of(block_at(order, position, blocks)) / unit;
    };
    const u32 sms = hardware.sms.value_or(fit.gpu.sms), per_sm = fit.occupancy.blocks;
    const auto schedule_on = [&](u32 count) {
        return model::schedule_blocks(blocks, count, per_sm, duration, context.control);
    };
    const auto schedule = context.cache.latest_of_run<model::BlockSchedule>(
        "block schedule", std::tuple(sms, per_sm, order.seed), [&] { return schedule_on(sms); });
    const double on_one_sm = *context.cache.latest_of_run<double>("time on one SM", std::pair(per_sm, order.seed),
                                                                  [&] { return schedule_on(1).end; });
    SmChart chart = {frame, schedule, std::max(schedule->end, 1.0),
                     lengths[lengths.size() / 50] * 10 >= lengths.back() * 9};
    if (hardware.sms) chart.span = std::max(chart.span, std::min(on_one_sm, steady_span));
    chart.done = frame.cursor.time ? static_cast<u32>(blocks_before(order, frame.cursor.time->wave, blocks)) : blocks;
    // Each block that ends lets one more in.
    chart.started = std::min(blocks, chart.done + schedule->places());
    if (chart.done == blocks) {
        chart.latest = *std::ranges::max_element(schedule->spans, model::ends_before);
    } else if (chart.done > 0) {
        chart.latest = schedule->finishing(chart.done);
    }
    if (const auto focused = focused_warp(frame)) chart.selected = position_of(order, focused->block, blocks);
    return std::make_shared<BlocksDiagram>(std::move(chart), std::move(fit), work, on_one_sm);
}

}  // namespace gridlens::views
