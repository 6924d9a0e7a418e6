// One ALU walking the loop, beside one instruction sent to the lanes of a warp.
#include <fmt/format.h>

#include <cmath>

#include "app/picture/lanes_card.h"
#include "app/views/cpu/step_comparison.h"
#include "app/views/parts.h"
#include "app/views/view_table.h"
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
                 style.code(shown[row].name), Align::Left);
        }
    }

    LaneStatus status(u32 lane) const { return state ? state->lanes[lane].status : LaneStatus::Absent; }

    void wire(std::vector<Point> points, bool live) const {
        drawing.line(std::move(points), live ? colour : style.theme.border, style.px(1.5F));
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
            drawing.outline(rect.inset(-style.px(1)), style.theme.ink, style.px(3), style.px(2));
        std::string tip = thread_text(thread, shape);
        if (status(lane) == LaneStatus::Waiting) tip += ": went the other way";
        if (status(lane) == LaneStatus::Exited) tip += ": has nothing more to do";
        for (const LaneRow& row : registers.rows)
            tip += row.values.at(lane).empty() ? "" : fmt::format("\n{} = {}", row.name, row.values.at(lane));
        hotspots.push_back({rect, tip, choosing_thread(frame, thread)});
    }
};

/// The 32 ALUs of a warp with their registers below them, in one, two or four rows, whichever shows the most values.
/// Wires lead to an instruction just above the area. With no state, the ALUs stand idle. `zoom` enlarges the text.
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
        paint.text({area.left, top, left, paint.row_top(top, 0)}, style.muted("lane"), Align::Left);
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

/// A CPU's one ALU, which does the work of one lane of the warp.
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

    const std::vector<Run> note = {style.muted("One set of registers, used again for each thread.")};
    const float small = style.text_size(11 * zoom), height = flow_height(style, note, small, area.width());
    if (column.bottom + height < area.bottom)
        flow(drawing, style, note, small, {area.left, area.bottom - height}, area.width());
    return hotspots;
}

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
        write(drawing, style, title, style.plain(text), 12 * zoom);
        area.cut_top(size * 0.2F * zoom);
        const Rect box = area.cut_top(size * 1.5F);
        drawing.emplace_back(Box{box, theme.card, colour, style.px(4), style.px(1.5F)});
        const u32 line = progress.state ? progress.state->tick.line : 0;
        const std::string code = listed_line(*frame_.outcome, line);
        const Run run = !progress.state ? style.muted("not started")
                        : code.empty()  ? style.muted("code in a header")
                                        : style.code(code);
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
        write(drawing, style, label, style.plain(report), 12 * zoom, Align::Right);
        row.cut_right(size * 0.5F);
        const Rect bar = {row.left, row.top + size * 0.2F, row.right, row.bottom - size * 0.2F};
        const auto until = [&](u64 count) {
            const auto share = static_cast<float>(static_cast<double>(count) / static_cast<double>(threads));
            return Rect{bar.left, bar.top, std::lerp(bar.left, bar.right, share), bar.bottom};
        };
        drawing.fill(bar, theme.idle);
        if (frame_.view.hidden) return;
        if (progress.begun > progress.done) drawing.fill(until(progress.begun), blend(colour, theme.paper, 0.55F));
        if (progress.done > 0) drawing.fill(until(progress.done), colour);
        // Where there is room, each thread is a piece of the bar.
        for (u64 edge = 1; edge < threads && bar.width() >= style.px(3.5F) * static_cast<float>(threads); ++edge) {
            const float x = until(edge).right;
            drawing.line({{x, bar.top}, {x, bar.bottom}}, theme.paper, style.px(1));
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
