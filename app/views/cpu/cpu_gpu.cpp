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

/// On a slide, a register's value may be smaller than the names of the rows.
float least_value_size(const Style& style, float size) { return style.sparse ? style.smallest_text : size; }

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
    const auto fits = [&](const std::string& value) {
        return style.width(value, Font::Text, least_value_size(style, size)) <= room;
    };
    if (spare < 0 || !fits("30")) return {};
    for (const LaneRow& row : shown) layout.legible += std::ranges::all_of(row.values, fits) ? 1 : 0;
    return layout;
}

struct RegisterPainter : Sketch {
    const run::Frame& frame;
    const std::optional<BlockState>& state;
    Colour colour;
    Registers registers = registers_of(state, frame.view.hidden);
    RegisterLayout layout;
    float alu = alu_height;

    float row_top(float top, std::size_t row) const {
        return top + (alu + register_height * static_cast<float>(row)) * layout.size;
    }

    void text(const Rect& rect, Run run, Align align = Align::Centre) const {
        const bool is_name = align == Align::Left;
        const float size = is_name ? layout.size
                                   : size_to_fit(*this, {run}, layout.size, least_value_size(*this, layout.size),
                                                 rect.width() - px(4));
        const bool fits = width(run, size) <= rect.width() + 0.5F;
        // Part of a number would be a wrong number.
        if (!fits) run.text = is_name ? shortened(*this, run, layout.size, rect.width()) : "…";
        put(run, size, {is_name ? rect.left : rect.centre().x, rect.centre().y}, align);
    }

    void names(float left, float top) const {
        const auto shown = std::span(registers.rows).last(layout.rows);
        const float right = left + layout.names - layout.size * 0.3F;
        for (std::size_t row = 0; row < shown.size(); ++row)
            text({left, row_top(top, row), right, row_top(top, row + 1)}, code(shown[row].name), Align::Left);
    }

    LaneStatus status(u32 lane) const { return state ? state->lanes[lane].status : LaneStatus::Absent; }

    /// The ALU and its registers. Gives the rectangle that they take.
    Rect column(float left, float right, float top, u32 lane, const std::string& label) const {
        const bool active = status(lane) == LaneStatus::Active, absent = status(lane) == LaneStatus::Absent;
        const bool bad = active && std::ranges::any_of(state->lanes[lane].accesses, &Access::out_of_bounds);
        const Rect unit = {left, top, right, row_top(top, 0) - px(1)};
        if (active || absent) {
            box(unit, active ? bad ? theme.bad : colour : Colour{}, active ? Colour{} : theme.border, 3);
        } else {
            hatched_box(unit, theme.masked_wash, theme.masked);
        }
        text(unit, {bad ? "!" : label, active ? Font::TextBold : Font::Text, active ? theme.on_accent : theme.muted});
        const auto shown = std::span(registers.rows).last(absent ? 0 : layout.rows);
        for (std::size_t row = 0; row < shown.size(); ++row) {
            const Rect cell = {left, row_top(top, row), right, row_top(top, row + 1) - px(1)};
            const std::string& value = shown[row].values.at(lane);
            const bool memory = registers.stores && row + 1 == shown.size();
            if (memory && value.empty()) continue;
            box(cell, memory ? block_colour(frame, state->tick.block, theme) : theme.card,
                memory ? Colour{} : theme.border, memory ? 0 : 3);
            text(cell, {value, Font::Text, memory ? ink_on_hue : active ? theme.ink : theme.muted});
        }
        return {left, top, right, row_top(top, layout.rows)};
    }

    void add_hotspot(const Rect& rect, u32 lane) const {
        if (status(lane) == LaneStatus::Absent) return;
        const u64 thread = first_thread(frame, state->tick) + lane;
        if (focused_thread(frame) == thread) outline(rect.inset(-px(1)), theme.ink, 3, 2);
        std::string tip = thread_text(thread, frame.outcome->shape());
        if (status(lane) == LaneStatus::Waiting) tip += ": went the other way";
        if (status(lane) == LaneStatus::Exited) tip += ": has nothing more to do";
        for (const LaneRow& row : registers.rows)
            tip += row.values.at(lane).empty() ? "" : fmt::format("\n{} = {}", row.name, row.values.at(lane));
        hotspot(rect, tip, choosing_thread(frame, thread));
    }

    /// A warp's 32 ALUs over their registers, in one, two or four rows, whichever shows the most values. Wires lead to
    /// an instruction just above the area. With no state, the ALUs stand idle. `zoom` enlarges the text.
    void draw_warp_lanes(Rect area, float zoom) {
        const float trunk = area.cut_right(px(6)).right - px(2);
        // On a slide, a row of ellipses is worse than no row.
        const auto merit = [this](const RegisterLayout& any) {
            return std::tuple(sparse && any.rows > 0 && any.legible == any.rows, any.legible, any.rows);
        };
        for (int units = static_cast<int>(13 * zoom); units >= 11; --units) {
            for (const u32 across : {16U, 32U, 8U}) {
                const RegisterLayout tried =
                    layout_of(*this, area, registers, across, warp_size / across, text_size(static_cast<float>(units)));
                if (layout.size == 0 || merit(tried) > merit(layout)) layout = tried;
            }
        }
        if (layout.size == 0) return;

        const float band = area.height() * static_cast<float>(layout.across) / warp_size;
        const float spare =
            band / layout.size - wire_height - alu_height - register_height * static_cast<float>(layout.rows);
        const float drop = (wire_height + std::min(spare * 0.35F, 1.6F)) * layout.size;
        alu += std::min(spare * 0.35F, 1.0F);
        const float left = area.left + layout.names, pitch = (area.right - left) / static_cast<float>(layout.across);
        for (u32 first = 0; first < warp_size; first += layout.across) {
            const float top = area.top + area.height() * static_cast<float>(first) / warp_size + drop,
                        bus = top - drop * 0.55F;
            line({{trunk, area.top}, {trunk, bus}, {left + pitch / 2, bus}}, state ? colour : theme.border, 1.5F);
            text({area.left, top, left, row_top(top, 0)}, muted("lane"), Align::Left);
            names(area.left, top);
            for (u32 lane = first; lane < first + layout.across; ++lane) {
                const float x = left + pitch * static_cast<float>(lane - first);
                if (status(lane) == LaneStatus::Active)
                    line({{x + pitch / 2, bus}, {x + pitch / 2, top}}, colour, 1.5F);
                add_hotspot(column(x + px(1), x + pitch - px(1), top, lane, std::to_string(lane)), lane);
            }
        }
    }

    /// A CPU's one ALU, which does the work of one lane of the warp.
    void draw_one_alu(Rect area, float zoom, u32 lane) {
        const float size = text_size(13 * zoom), top = area.top + size * 1.3F;
        alu = 2.2F;
        layout = layout_of(*this, {area.left, area.top + size * 1.5F, area.right, area.bottom}, registers, 1, 1, size);
        if (layout.size == 0) return;
        const float width = std::min(area.width() - layout.names, size * 5.5F);
        const float left = std::max(area.centre().x - width / 2, area.left + layout.names);
        arrow({left + width / 2, area.top}, {left + width / 2, top}, state ? colour : theme.border);
        names(left - layout.names, top);
        const Rect taken = column(left, left + width, top, lane, "ALU");
        add_hotspot(taken, lane);

        const std::vector<Run> note = {muted("One set of registers, used again for each thread.")};
        const float small = text_size(11 * zoom), height = flow_height(*this, note, small, area.width());
        if (taken.bottom + height < area.bottom)
            picture::flow(drawing, *this, note, small, {area.left, area.bottom - height}, area.width());
    }
};

class CpuGpuDiagram final : public Diagram {
public:
    CpuGpuDiagram(run::Frame frame, StepComparison steps) : frame_(std::move(frame)), steps_(std::move(steps)) {}

    void paint(const Sketch& sketch, Rect area) const override {
        sketch.draw_headlines(area, headlines(sketch.theme));
        const float zoom =
            std::clamp(std::min(area.width() / sketch.px(620), area.height() / sketch.px(260)), 1.0F, 1.6F);
        const float row = sketch.text_size(12 * zoom) * 1.45F;
        const Colour alu = sketch.theme.thread_index, warps = sketch.theme.accent;
        draw_progress(sketch, area.cut_bottom(row), zoom, {"warps", Font::TextBold, warps}, steps_.warps);
        draw_progress(sketch, area.cut_bottom(row), zoom, {"one ALU", Font::TextBold, alu}, steps_.alu);
        area.cut_bottom(sketch.px(5 * zoom));

        Rect cpu = area.cut_left(std::round(area.width() * 0.26F));
        area.cut_left(sketch.px(6 * zoom));
        open_panel(sketch, cpu, zoom, {"CPU", Font::TextBold, alu}, cpu_text(), steps_.alu);
        open_panel(sketch, area, zoom, {"GPU", Font::TextBold, warps}, gpu_text(), steps_.warps);
        RegisterPainter{sketch, frame_, steps_.warps.state, warps}.draw_warp_lanes(area, zoom);
        RegisterPainter{sketch, frame_, steps_.alu.state, alu}.draw_one_alu(cpu, zoom, steps_.alu.lane);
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

    std::string cpu_text() const {
        if (!steps_.alu.state || frame_.view.hidden) return "one at a time";
        return "doing thread " + grouped(first_thread(frame_, steps_.alu.state->tick) + steps_.alu.lane);
    }

    std::string gpu_text() const {
        if (!steps_.warps.state) return "a warp at a time";
        const auto& [tick, lanes, warps, shared] = *steps_.warps.state;
        const i64 active = std::ranges::count(lanes, LaneStatus::Active, &LaneState::status);
        const i64 off = i64{warp_size} - active - std::ranges::count(lanes, LaneStatus::Absent, &LaneState::status);
        std::string place = warp_text(frame_, tick.block, tick.warp);
        if (frame_.view.hidden) return place;
        return fmt::format("{}: {} on{}", place, counted(active, "lane"), off > 0 ? fmt::format(", {} off", off) : "");
    }

    /// Draws the card, its title and the line that it runs, and leaves `area` as the room below them.
    void open_panel(const Sketch& sketch, Rect& area, float zoom, const Run& name, const std::string& text,
                    const StepProgress& progress) const {
        sketch.box(area, sketch.theme.panel, sketch.theme.border, 6);
        area = area.inset(sketch.px(5 * zoom));
        const float size = sketch.text_size(12 * zoom);
        Rect title = area.cut_top(size * 1.3F);
        sketch.write_lead(title, name, 12 * zoom, size * 0.6F);
        sketch.write(title, sketch.plain(text), 12 * zoom);
        area.cut_top(size * 0.2F * zoom);
        const Rect box = area.cut_top(size * 1.5F);
        sketch.box(box, sketch.theme.card, name.colour, 4, 1.5F);
        const u32 line = progress.state ? progress.state->tick.line : 0;
        const std::string code = listed_line(*frame_.outcome, line);
        const Run run = !progress.state ? sketch.muted("not started")
                        : code.empty()  ? sketch.muted("code in a header")
                                        : sketch.code(code);
        sketch.write({box.left + size * 0.3F, box.top, box.right - size * 0.3F, box.bottom}, run, 12 * zoom,
                     Align::Centre);
    }

    void draw_progress(const Sketch& sketch, Rect row, float zoom, const Run& name,
                       const StepProgress& progress) const {
        const Theme& theme = sketch.theme;
        const u64 threads = frame_.outcome->shape().threads();
        const float size = sketch.text_size(12 * zoom);
        const std::string done =
            &progress == &steps_.alu ? about(progress.done) : answer(frame_, grouped(progress.done));
        const std::string report = fmt::format("{} of {} done after {} step{}", done, counted(threads, "thread"),
                                               about(steps_.steps), steps_.steps == 1 ? "" : "s");
        // The label is as wide for both rows and at every step, so that the bars line up and stay put.
        const std::string widest = fmt::format("{0} of {0} threads done after {1} steps{2}", grouped(threads),
                                               grouped(steps_.total.warp_steps), steps_.exact ? "" : "≈≈");
        sketch.write(row.cut_left(size * 4.6F), name, 12 * zoom);
        const Rect label = row.cut_right(std::min(sketch.width(widest, Font::Text, size) + size, row.width() * 0.75F));
        sketch.write(label, sketch.plain(report), 12 * zoom, Align::Right);
        row.cut_right(size * 0.5F);
        const Rect bar = {row.left, row.top + size * 0.2F, row.right, row.bottom - size * 0.2F};
        const auto until = [&](u64 count) {
            const auto share = static_cast<float>(static_cast<double>(count) / static_cast<double>(threads));
            return Rect{bar.left, bar.top, std::lerp(bar.left, bar.right, share), bar.bottom};
        };
        sketch.fill(bar, theme.idle);
        if (frame_.view.hidden) return;
        if (progress.begun > progress.done) sketch.fill(until(progress.begun), blend(name.colour, theme.paper, 0.55F));
        if (progress.done > 0) sketch.fill(until(progress.done), name.colour);
        // Where there is room, each thread is a piece of the bar.
        for (u64 edge = 1; edge < threads && bar.width() >= sketch.px(3.5F) * static_cast<float>(threads); ++edge) {
            const float x = until(edge).right;
            sketch.line({{x, bar.top}, {x, bar.bottom}}, theme.paper);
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
