// One ALU walking the loop, beside one instruction sent to the lanes of a warp.
#include <fmt/format.h>

#include <cmath>

#include "app/views/cpu/register_files.h"
#include "app/views/cpu/step_comparison.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

class CpuGpuDiagram final : public Diagram {
public:
    CpuGpuDiagram(run::Frame frame, StepComparison steps) : frame_(std::move(frame)), steps_(std::move(steps)) {}

    std::vector<Hotspot> draw(Drawing& drawing, const Style& style, Rect area) const override {
        draw_headlines(drawing, style, area, headlines(style.theme));
        const float zoom =
            std::clamp(std::min(area.width() / style.px(620), area.height() / style.px(260)), 1.0F, 1.6F);
        const float row = style.text_size(12 * zoom) * 1.45F;
        draw_progress(drawing, style, area.cut_bottom(row), zoom, "warps", steps_.warps);
        draw_progress(drawing, style, area.cut_bottom(row), zoom, "one ALU", steps_.alu);
        area.cut_bottom(style.px(5 * zoom));

        Rect cpu = area.cut_left(std::round(area.width() * 0.26F));
        area.cut_left(style.px(6 * zoom));
        open_panel(drawing, style, cpu, zoom, "CPU", alu_text(), steps_.alu);
        open_panel(drawing, style, area, zoom, "GPU", warp_text(), steps_.warps);
        std::vector<Hotspot> hotspots = draw_warp_lanes(drawing, style, area, zoom, frame_, steps_.warps.state);
        for (Hotspot& spot : draw_one_alu(drawing, style, cpu, zoom, frame_, steps_.alu.state, steps_.alu.lane))
            hotspots.push_back(std::move(spot));
        return hotspots;
    }

    std::string basis() const override {
        return "A model, counted from a replay. A step is one source line, for one thread or for one warp. Steps are "
               "not time: a CPU's are quicker, and a GPU runs many warps at once." +
               (steps_.exact ? ""
                             : fmt::format(" Totals are scaled up from {}.", counted(steps_.counted_blocks, "block")));
    }

    Facts facts() const override {
        const auto number = [](u64 count) { return static_cast<double>(count); };
        return {{"cpu_steps", number(steps_.total.alu_steps)},
                {"gpu_steps", number(steps_.total.warp_steps)},
                {"busy_lanes", busy_lanes()},
                {"off_lane_steps", number(steps_.total.switched_off())},
                {"empty_lane_steps", number(steps_.total.padding)},
                {"steps", number(steps_.steps)},
                {"cpu_done", number(steps_.alu.done)},
                {"gpu_done", number(steps_.warps.done)},
                {"exact", steps_.exact ? 1 : 0}};
    }

    std::vector<ViewControl> controls() const override {
        if (!steps_.wave_starts || frame_.view.hidden) return {};
        const auto set = [starts = steps_.wave_starts](scene::State& state, i64 value) {
            const auto steps = static_cast<u64>(std::clamp<i64>(value, 0, static_cast<i64>(starts->back())));
            // The last tick of a wave, rather than the start of the next, so that its line is in view.
            const u64 wave = std::lower_bound(starts->begin() + 1, starts->end(), steps) - starts->begin() - 1;
            state.cursor.grain = scene::Grain::Line;
            state.cursor.time = Time{wave, steps - starts->at(wave)};
        };
        return {{.label = "Steps",
                 .tip = "How many steps each side has taken",
                 .value = static_cast<i64>(steps_.steps),
                 .max = static_cast<i64>(steps_.total.warp_steps),
                 .set = set}};
    }

    u32 marked_line() const override { return steps_.warps.state ? steps_.warps.state->tick.line : 0; }

private:
    double busy_lanes() const {
        return static_cast<double>(steps_.total.alu_steps) / static_cast<double>(steps_.total.warp_steps);
    }

    std::string about(u64 count) const {
        return answer(frame_, (steps_.exact || count == 0 ? "" : "≈ ") + grouped(count));
    }

    std::vector<Headline> headlines(const Theme& theme) const {
        const model::StepCounts& total = steps_.total;
        const u64 idle = total.switched_off() + total.padding;
        const char* const why = total.padding == 0      ? "masked or diverged"
                                : total.padding == idle ? "no thread"
                                                        : "masked or empty";
        return {{about(total.alu_steps), "steps for one ALU", theme.thread_index},
                {about(total.warp_steps), "steps for warps", theme.accent},
                {answer(frame_, fmt::format("{:.3g} of {}", busy_lanes(), warp_size)), "lanes busy a step"},
                {about(idle), fmt::format("idle lane-steps: {}", why)}};
    }

    std::string alu_text() const {
        if (!steps_.alu.state || frame_.view.hidden) return "one at a time";
        const Tick& tick = steps_.alu.state->tick;
        return "doing thread " + grouped(tick.block * frame_.outcome->shape().block.count() +
                                         u64{tick.warp} * warp_size + steps_.alu.lane);
    }

    std::string warp_text() const {
        if (!steps_.warps.state) return "a warp at a time";
        const auto& [tick, lanes, warps, shared] = *steps_.warps.state;
        const Dim3 block = index_of(tick.block, frame_.outcome->shape().grid);
        const i64 active = std::ranges::count(lanes, LaneStatus::Active, &LaneState::status);
        const i64 off = i64{warp_size} - active - std::ranges::count(lanes, LaneStatus::Absent, &LaneState::status);
        std::string place =
            fmt::format("warp {} of block {}", tick.warp, index_text(block, frame_.outcome->launch_text().dimensions));
        if (frame_.view.hidden) return place;
        return fmt::format("{}: {} on{}", place, counted(active, "lane"), off > 0 ? fmt::format(", {} off", off) : "");
    }

    /// Draws the card, its title and the line that it runs, and leaves `area` as the room below them.
    void open_panel(Drawing& drawing, const Style& style, Rect& area, float zoom, const char* name,
                    const std::string& text, const StepProgress& progress) const {
        const Theme& theme = style.theme;
        const Colour colour = colour_of(progress, theme);
        drawing.emplace_back(Box{area, theme.panel, theme.border, style.px(6), style.px(1)});
        area = area.inset(style.px(5 * zoom));
        const float size = style.text_size(12 * zoom);
        Rect title = area.cut_top(size * 1.3F);
        write(drawing, style, title.cut_left(style.width(name, Font::TextBold, size) + size * 0.6F),
              {name, Font::TextBold, colour}, 12 * zoom);
        write(drawing, style, title, {text, Font::Text, theme.ink}, 12 * zoom);
        area.cut_top(size * 0.2F * zoom);
        const Rect box = area.cut_top(size * 1.5F);
        drawing.emplace_back(Box{box, theme.card, colour, style.px(4), style.px(1.5F)});
        const u32 line = progress.state ? progress.state->tick.line : 0;
        const std::string code = listed_line(*frame_.outcome, line);
        const Run run = !progress.state ? Run{"not started", Font::Text, theme.muted}
                        : code.empty()  ? Run{"code in a header", Font::Text, theme.muted}
                                        : Run{code, Font::Code, theme.ink};
        write(drawing, style, {box.left + size * 0.3F, box.top, box.right - size * 0.3F, box.bottom}, run, 12 * zoom,
              Align::Centre);
    }

    Colour colour_of(const StepProgress& progress, const Theme& theme) const {
        return &progress == &steps_.alu ? theme.thread_index : theme.accent;
    }

    void draw_progress(Drawing& drawing, const Style& style, Rect row, float zoom, const char* name,
                       const StepProgress& progress) const {
        const Theme& theme = style.theme;
        const Colour colour = colour_of(progress, theme);
        const u64 threads = frame_.outcome->shape().threads();
        const float size = style.text_size(12 * zoom);
        const std::string done =
            &progress == &steps_.alu ? about(progress.done) : answer(frame_, grouped(progress.done));
        const std::string report = fmt::format("{} of {} done after {} step{}", done, counted(threads, "thread"),
                                               about(steps_.steps), steps_.steps == 1 ? "" : "s");
        // The label is as wide for both rows and at every step, so that the bars line up and stay put.
        const std::string widest = fmt::format("{0} of {0} threads done after {1} steps{2}", grouped(threads),
                                               grouped(steps_.total.warp_steps), steps_.exact ? "" : "≈≈");
        write(drawing, style, row.cut_left(size * 4.6F), {name, Font::TextBold, colour}, 12 * zoom);
        const Rect label = row.cut_right(std::min(style.width(widest, Font::Text, size) + size, row.width() * 0.75F));
        write(drawing, style, label, {report, Font::Text, theme.ink}, 12 * zoom, Align::Right);
        row.cut_right(size * 0.5F);
        const Rect bar = {row.left, row.top + size * 0.2F, row.right, row.bottom - size * 0.2F};
        const auto until = [&](u64 count) {
            const auto share = static_cast<float>(static_cast<double>(count) / static_cast<double>(threads));
            return Rect{bar.left, bar.top, std::lerp(bar.left, bar.right, share), bar.bottom};
        };
        drawing.emplace_back(Box{bar, theme.idle});
        if (frame_.view.hidden) return;
        if (progress.begun > progress.done)
            drawing.emplace_back(Box{until(progress.begun), blend(colour, theme.paper, 0.55F)});
        if (progress.done > 0) drawing.emplace_back(Box{until(progress.done), colour});
        // Where there is room, each thread is a piece of the bar.
        for (u64 edge = 1; edge < threads && bar.width() >= style.px(3.5F) * static_cast<float>(threads); ++edge) {
            const float x = until(edge).right;
            drawing.emplace_back(Path{{{x, bar.top}, {x, bar.bottom}}, {}, theme.paper, style.px(1)});
        }
    }

    run::Frame frame_;
    StepComparison steps_;
};

}  // namespace

std::shared_ptr<const Diagram> make_cpu_gpu_diagram(const run::Frame& frame, const ViewContext& context) {
    const LaunchSummary& summary = frame.outcome->summary();
    if (summary.refusal) return remark("A GPU refuses this launch, so it takes no steps. " + summary.refusal->reason);
    const auto cut_short = [](const Fault& fault) { return fault.kind == FindingKind::NoProgress; };
    if (summary.threads.not_run > 0 || std::ranges::any_of(summary.faults, cut_short))
        return remark("This launch was stopped before its end, so its steps cannot be counted.");
    try {
        return std::make_shared<CpuGpuDiagram>(frame, compare_steps(frame, context.cache, context.control));
    } catch (const Unsupported& error) {
        return remark(error.what());
    }
}

}  // namespace gridlens::views
