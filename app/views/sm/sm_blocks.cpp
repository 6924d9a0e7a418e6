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

/// The launch on the chosen number of SMs, and how long it takes on one.
struct Schedules {
    std::tuple<u32, u32, u32> key;
    std::shared_ptr<const model::BlockSchedule> chosen;
    double on_one_sm = 0;
};

class BlocksDiagram final : public Diagram {
public:
    BlocksDiagram(SmChart chart, SmFit fit, std::shared_ptr<const BlockWork> work, double on_one_sm)
        : chart_(std::move(chart)), fit_(std::move(fit)), work_(std::move(work)), on_one_sm_(on_one_sm) {}

    std::vector<Hotspot> draw(Drawing& drawing, const Style& style, Rect area) const override {
        const model::BlockSchedule& schedule = *chart_.schedule;
        const run::Frame& frame = chart_.frame;
        const auto short_number = [](double value) {
            return value >= 100 ? grouped(std::llround(value)) : fmt::format("{:.1f}", value);
        };
        draw_headlines(
            drawing, style, area,
            {{counted(schedule.sms, "SM"), counted(schedule.per_sm, "block") + " at a time on each"},
             {answer(frame, grouped(schedule.waves())), schedule.waves() == 1 && !frame.view.hidden ? "wave" : "waves"},
             {answer(frame, short_number(schedule.end)), "time", style.theme.accent},
             {answer(frame, short_number(on_one_sm_ / schedule.end) + "×"), "as fast as 1 SM"},
             {answer(frame, filled() < 1 ? "under 1%" : fmt::format("{:.0f}%", filled())), "of places in use"}});
        std::vector<Hotspot> hotspots;
        draw_queue(drawing, style, area, hotspots);
        draw_sm_chart(drawing, style, area, chart_, hotspots);
        return hotspots;
    }

    std::string basis() const override {
        const std::string sample = work_->ranks.size() == chart_.schedule->blocks
                                       ? ""
                                       : fmt::format(" (sampled in {})", counted(work_->ranks.size(), "block"));
        return fmt::format(
            "A model, with the SMs of the {} and {}. A block lasts as long as its busiest warp's count of {}{}. Blocks "
            "do not slow each other here, and a GPU promises no order. {}",
            fit_.gpu.name, fit_.registers_text(), counted_code_text(work_->optimised), sample, fit_.assumed_because);
    }

    Facts facts() const override {
        const model::BlockSchedule& schedule = *chart_.schedule;
        Facts facts = {{"sms", schedule.sms},
                       {"blocks_per_sm", schedule.per_sm},
                       {"at_once", schedule.places()},
                       {"waves", schedule.waves()},
                       {"last_wave", schedule.blocks - (schedule.waves() - 1) * schedule.places()},
                       {"idle_sms", schedule.sms - std::min(schedule.sms, schedule.blocks)},
                       {"time", schedule.end},
                       {"speedup", on_one_sm_ / schedule.end},
                       {"filled", filled()},
                       {"done", chart_.done},
                       {"running", chart_.started - chart_.done},
                       {"waiting", schedule.blocks - chart_.started}};
        if (chart_.selected) facts["selected_sm"] = schedule.span_of(*chart_.selected).place % schedule.sms;
        return facts;
    }

    std::vector<ViewControl> controls() const override { return controls_of(chart_.frame, fit_.gpu.sms); }

private:
    double filled() const { return 100 * chart_.schedule->work / chart_.schedule->end / chart_.schedule->places(); }

    void draw_queue(Drawing& drawing, const Style& style, Rect& area, std::vector<Hotspot>& hotspots) const {
        const model::BlockSchedule& schedule = *chart_.schedule;
        const run::Frame& frame = chart_.frame;
        const Theme& theme = style.theme;
        const u32 running = chart_.started - chart_.done, waiting = schedule.blocks - chart_.started;
        const bool hidden = frame.view.hidden;
        std::string text = "The queue of " + counted(schedule.blocks, "block");
        if (!hidden && chart_.done < schedule.blocks)
            text += fmt::format(": {} done, {} running, {} waiting", grouped(chart_.done), grouped(running),
                                grouped(waiting));
        write(drawing, style, area.cut_top(style.text_size(12) * 1.4F), style.plain(text), 12);
        const Rect strip = area.cut_top(std::clamp(area.height() * 0.08F, style.text_size(12) * 1.4F, style.px(30)));
        area.cut_top(style.px(9));
        const float pitch = std::min(strip.width() / static_cast<float>(schedule.blocks), style.px(64));
        const auto part = [&](u32 first, u32 end) {
            return Rect{strip.left + pitch * static_cast<float>(first), strip.top,
                        strip.left + pitch * static_cast<float>(end), strip.bottom};
        };
        if (pitch >= style.px(4)) {
            for (const model::BlockSpan& span : schedule.spans) {
                const u32 rank = chart_.rank_at(span.position);
                Rect chip = part(span.position, span.position + 1);
                hotspots.push_back({chip, "Block " + block_index_text(frame, rank), choosing_block(frame, rank)});
                chip.right -= std::min(pitch / 6, style.px(2));
                draw_block_chip(drawing, style, chip, frame, rank,
                                hidden ? BlockStage::Waiting : chart_.stage_of(span));
            }
        } else {
            drawing.outline(strip, theme.masked, 0, style.px(1));
            if (!hidden) drawing.fill(part(0, chart_.done), theme.hues[picture::mixed_hue]);
            if (!hidden) drawing.fill(part(chart_.done, chart_.started), theme.accent);
        }
        if (!chart_.selected) return;
        drawing.outline(part(*chart_.selected, *chart_.selected + 1), theme.ink, style.px(2), style.px(2));
    }

    SmChart chart_;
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

    const LaunchShape& shape = frame.outcome->shape();
    const auto blocks = static_cast<u32>(shape.grid.count());
    const Order order = frame.cursor.order;
    const auto work = block_work_of(frame, context.cache, context.control);
    std::vector<u64> lengths = work->issued.empty() ? std::vector<u64>{1} : work->issued;
    std::ranges::sort(lengths);
    const auto duration = [&, unit = static_cast<double>(lengths[lengths.size() / 2])](u32 position) {
        return work->of(block_at(order, position, blocks)) / unit;
    };
    const u32 sms = hardware.sms.value_or(fit.gpu.sms), per_sm = fit.occupancy.blocks;
    const auto kept = context.cache.of_run<Schedules>("block schedules", [] { return Schedules(); });
    if (const std::tuple key(sms, per_sm, order.seed); kept->key != key) {
        *kept = {key,
                 std::make_shared<model::BlockSchedule>(
                     model::schedule_blocks(blocks, sms, per_sm, duration, context.control)),
                 model::schedule_blocks(blocks, 1, per_sm, duration, context.control).end};
    }
    const model::BlockSchedule& schedule = *kept->chosen;
    SmChart chart = {frame, kept->chosen, std::max(schedule.end, 1.0),
                     lengths[lengths.size() / 50] * 10 >= lengths.back() * 9};
    if (hardware.sms) chart.span = std::max(chart.span, std::min(kept->on_one_sm, steady_span));
    chart.done = frame.cursor.time ? static_cast<u32>(blocks_before(order, frame.cursor.time->wave, blocks)) : blocks;
    // Each block that ends lets one more in.
    chart.started = std::min(blocks, chart.done + schedule.places());
    if (chart.done == blocks) {
        chart.latest = *std::ranges::max_element(schedule.spans, model::ends_before);
    } else if (chart.done > 0) {
        chart.latest = schedule.finishing(chart.done);
    }
    if (const auto thread = focused_thread(frame))
        chart.selected = position_of(order, static_cast<u32>(*thread / shape.block.count()), blocks);
    return std::make_shared<BlocksDiagram>(std::move(chart), std::move(fit), work, kept->on_one_sm);
}

}  // namespace gridlens::views
