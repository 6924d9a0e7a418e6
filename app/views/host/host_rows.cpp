#include "app/views/host/host_rows.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "gpu/base/text.h"

namespace gridlens::views::host {
namespace {

/// With more streams, the rows are the GPU's engines.
constexpr std::size_t most_stream_rows = 6;
constexpr float least_row = 17, axis_height = 20, strip_height = 22, marker_height = 8;

bool has_faults(const HostTimeline& timeline) { return timeline.schedule->totals.faults != 0; }

std::size_t row_count(const HostTimeline& timeline, bool by_stream) {
    return 1 + (by_stream ? std::max<std::size_t>(timeline.streams.size(), 1) + (has_faults(timeline) ? 1 : 0) : 3);
}

float around_rows(const HostTimeline& timeline, const Style& style) {
    return style.px(axis_height + marker_height + (timeline.slices.empty() ? 0 : strip_height));
}

struct RowPainter : Sketch {
    const HostTimeline& timeline;
    Rect plot;
    float row_height = 0;
    std::size_t last_row = 0;
    bool by_stream = true;

    void paint(Rect area) {
        const float room = area.height() - around_rows(timeline, *this);
        const auto stream_rows = static_cast<float>(row_count(timeline, true));
        by_stream =
            timeline.streams.size() <= most_stream_rows && (stream_rows <= 4 || room >= px(least_row) * stream_rows);
        std::vector<std::string> names = {"Host"};
        if (by_stream) {
            for (const u32 stream : timeline.streams) names.push_back(stream_text(stream));
            if (timeline.streams.empty() || timeline.streams == std::vector<u32>{0}) names = {"Host", "GPU"};
            if (has_faults(timeline)) names.emplace_back("Page faults");
        } else {
            names.insert(names.end(), {"To device", "Kernels", "To host"});
        }
        float widest = 0;
        for (const std::string& name : names) widest = std::max(widest, width(name, Font::TextBold, text_size(12)));
        const float gutter = std::max(widest, px(44)) + px(10);
        if (!timeline.slices.empty()) strip(area.cut_top(px(strip_height)), gutter);
        area.cut_top(px(marker_height));
        const Rect ticks = area.cut_bottom(px(axis_height)), labels = area.cut_left(gutter);
        plot = area;
        row_height = plot.height() / static_cast<float>(names.size());
        last_row = names.size() - 1;
        fill({labels.left, plot.top + row_height, plot.right, plot.bottom}, theme.panel, 3);
        for (std::size_t row = 0; row < names.size(); ++row) {
            const Rect rect = bar(row, 0, 0);
            write({labels.left + px(4), rect.top, labels.right, rect.bottom}, bold(names[row]), 12);
        }
        axis(ticks);
        link_call_to_work();
        for (const std::size_t call : timeline.calls) host_bars(call);
        for (const std::size_t task : timeline.tasks) task_bar(timeline.schedule->tasks[task]);
        marks();
    }

    float x_at(u64 time) const {
        const double share = static_cast<double>(std::clamp(time, timeline.from, timeline.to) - timeline.from) /
                             static_cast<double>(timeline.to - timeline.from);
        return std::lerp(plot.left, plot.right - px(2), static_cast<float>(share));
    }

    Rect bar(std::size_t row, u64 start, u64 end) const {
        const float top = plot.top + row_height * static_cast<float>(row),
                    margin = std::max(row_height * 0.12F, px(1.5F));
        return {x_at(start), top + margin, std::max(x_at(end) - std::max(px(1), 1.0F), x_at(start) + px(1.5F)),
                top + row_height - margin};
    }

    bool is_in_view(u64 start, u64 end) const { return end > std::max(start, timeline.from) && start < timeline.to; }

    std::size_t row_of(const Task& task) const {
        if (!by_stream) return task.engine == GpuEngine::ToDevice ? 1 : task.engine == GpuEngine::ToHost ? 3 : 2;
        if (task.faults) return last_row;
        return 1 + (std::ranges::lower_bound(timeline.streams, timeline.program->calls[task.call].stream) -
                    timeline.streams.begin());
    }

    void add_hotspot(std::size_t call, Rect rect) {
        const float missing = std::max(px(5) - rect.width(), 0.0F) / 2;
        hotspots.push_back(
            hotspot_of(timeline, call, {rect.left - missing, rect.top, rect.right + missing, rect.bottom}));
    }

    /// The whole run, with the part that the rows show framed. The strip's name takes the first `gutter` pixels.
    void strip(Rect area, float gutter) {
        area.cut_bottom(px(4));
        write(area.cut_left(gutter), muted("All"), 12);
        drawing.emplace_back(Box{area, theme.panel, theme.border});
        const float each = area.width() / static_cast<float>(timeline.slices.size());
        Rect rest = area;
        for (const Slice& slice : timeline.slices) {
            Rect rect = rest.cut_left(each);
            hotspots.push_back(hotspot_of(timeline, slice.call, rect));
            const bool red = slice.mistaken && !timeline.frame.view.hidden;
            fill(rect.cut_bottom(rect.height() * (red ? 1 : slice.busy * 0.8F)), red ? theme.bad : theme.masked);
        }
        const auto x = [&](u64 time) {
            return std::lerp(area.left, area.right - px(3),
                             static_cast<float>(time) / static_cast<float>(timeline.schedule->totals.elapsed));
        };
        outline({x(timeline.from), area.top, x(timeline.to) + px(3), area.bottom}, theme.accent, 0, 2);
    }

    void axis(Rect area) {
        const double unit = timeline.to - timeline.from < 10'000'000 ? 1e3 : 1e6;
        const model::Scale times = {static_cast<double>(timeline.from) / unit, static_cast<double>(timeline.to) / unit};
        const float size = text_size(11);
        float free = area.left;
        for (const double tick : times.ticks(std::max(static_cast<int>(plot.width() / (size * 6)), 2))) {
            const float x = x_at(static_cast<u64>(tick * unit));
            line({{x, plot.top}, {x, plot.bottom + px(3)}}, blend(theme.paper, theme.frame, 0.35F));
            const std::string number =
                tick == std::floor(tick) ? grouped(static_cast<u64>(tick)) : fmt::format("{:.1f}", tick);
            const Run text = muted(answer(timeline.frame, number) + (unit == 1e3 ? " µs" : " ms"));
            const float taken = width(text, size), left = std::min(x - taken / 2, area.right - taken);
            if (left < free) continue;
            put(text, size, {left, area.centre().y + px(1)});
            free = left + taken + size;
        }
    }

    /// Writes the first of the texts for which there is room.
    void label(const Rect& rect, std::initializer_list<std::string> texts) {
        const Rect inner = {rect.left + px(2), rect.top, rect.right - px(2), rect.bottom};
        for (const std::string& text : texts) {
            if (write_if_room(inner, {text, Font::Text, ink_on_hue}, 13)) return;
        }
    }

    void waiting_bar(const Rect& rect, std::initializer_list<std::string> texts) {
        hatched_box(rect, theme.paper, theme.masked);
        outline(rect, theme.masked);
        const float size = text_size(12);
        for (const std::string& text : texts) {
            const float half = width(text, Font::Text, size) / 2 + px(3);
            if (half * 2 + px(6) > rect.width() || size > rect.height()) continue;
            const Point middle = rect.centre();
            const Rect behind = {middle.x - half, middle.y - size * 0.65F, middle.x + half, middle.y + size * 0.65F};
            fill(behind.clipped(rect.inset(px(1))), theme.paper);
            put(muted(text), size, middle, Align::Centre);
            return;
        }
    }

    /// All that a library does for one line is one bar, which the first of its calls in view draws. False if the call
    /// is not one of several such.
    bool library_bar(std::size_t number) {
        const bool continues = continues_library_call(*timeline.program, number);
        if (!continues && !continues_library_call(*timeline.program, number + 1)) return false;
        const std::vector<CallTiming>& timings = timeline.schedule->calls;
        if (!continues || number == timeline.calls.front()) {
            std::size_t last = number;
            while (continues_library_call(*timeline.program, last + 1)) ++last;
            const Rect rect = bar(0, timings[number].start, timings[last].end);
            const std::string& name = timeline.program->calls[number].function;
            fill(rect, theme.muted);
            for (const std::string& text : {name, name.substr(name.rfind(':') + 1), std::to_string(number)}) {
                if (write_if_room(rect.inset(px(1)), {text, Font::Text, theme.paper}, 11)) break;
            }
        }
        add_hotspot(number, bar(0, timings[number].start, timings[number].end));
        return true;
    }

    void host_bars(std::size_t number) {
        if (library_bar(number)) return;
        const Call& call = timeline.program->calls[number];
        const CallTiming& timing = timeline.schedule->calls[number];
        if (is_in_view(timing.blocked, timing.resumed)) {
            const std::string text =
                call.type == CallType::HostAccess ? "waits for pages" : "waits in " + call.function;
            waiting_bar(bar(0, timing.blocked, timing.resumed), {text, "waits"});
        }
        if (is_in_view(timing.start, timing.blocked)) {
            const Rect rect = bar(0, timing.start, timing.blocked);
            fill(rect, theme.muted);
            write_if_room(rect.inset(px(1)), {std::to_string(number), Font::Text, theme.paper}, 11);
        }
        if (is_in_view(timing.resumed, timing.end)) {
            const Rect rect = bar(0, timing.resumed, timing.end);
            fill(rect, theme.hues[4], 2);
            const std::string name = call.uses.empty() ? "" : ' ' + timeline.program->arrays[call.uses[0].array].name;
            label(rect, {call.function + name, call.function});
        }
        add_hotspot(number, bar(0, timing.start, timing.end));
    }

    /// The host's row is above the GPU's, so a copy to the device points down.
    void pointer(Rect& rect, bool down) {
        const float half = std::min({px(4), rect.width() * 0.35F, rect.height() * 0.3F});
        if (half < px(2)) return;
        const Point at = rect.cut_left(half * 2 + px(5)).centre();
        const float rise = down ? half : -half;
        drawing.emplace_back(
            Path{{{at.x - half, at.y - rise}, {at.x + half, at.y - rise}, {at.x, at.y + rise}}, ink_on_hue});
    }

    void label_transfer(Rect rect, const Task& task, const Call& call) {
        const bool in = task.engine == GpuEngine::ToDevice, crosses = task.engine != GpuEngine::OnDevice;
        if (crosses) pointer(rect, in);
        const u64 pages = timeline.schedule->calls[task.call].pages;
        if (task.faults && pages == 0) return label(rect, {"new pages"});
        std::string what = call.type == CallType::Prefetch ? "prefetch"
                           : call.type == CallType::Fill   ? "memset"
                                                           : "copy";
        if (task.faults) what = timeline.frame.view.hidden ? "pages" : counted(pages, "page");
        label(rect, {crosses ? what + (in ? " to device" : " to host") : what, what});
    }

    /// Pales the part of the shown launch's bar that the time cursor has yet to reach.
    void pale_remainder(Rect rect, const Task& task) {
        const auto length = static_cast<double>(task.end - task.start + task.stalled);
        const u64 reached = task.end - static_cast<u64>((1 - timeline.progress) * length);
        rect.left = std::min(x_at(std::max(reached, task.start)), rect.right);
        fill(rect, blend(colour_of(task.engine, theme), picture::rgb(0xffffff), 0.7F));
    }

    /// A task's bar, which in a stream's row includes the time for which it was stalled.
    Rect whole_bar(const Task& task) const {
        return bar(row_of(task), task.start - (by_stream ? task.stalled : 0), task.end);
    }

    void task_bar(const Task& task) {
        const Call& call = timeline.program->calls[task.call];
        const std::size_t row = row_of(task);
        if (by_stream && is_in_view(task.start - task.stalled, task.start))
            waiting_bar(bar(row, task.start - task.stalled, task.start), {call.function + " waits for pages", "waits"});
        add_hotspot(task.call, whole_bar(task));
        if (!is_in_view(task.start, task.end)) return;
        const Rect rect = bar(row, task.start, task.end);
        fill(rect, colour_of(task.engine, theme), 2);
        if (task.engine != GpuEngine::Sms) return label_transfer(rect, task, call);
        if (task.call == timeline.shown && timeline.progress < 1) pale_remainder(rect, task);
        label(rect, {call.function});
    }

    /// The bar of the host's time in a call; none if that is out of view.
    std::optional<Rect> call_bar(const CallTiming& timing) const {
        return is_in_view(timing.start, timing.end) ? std::optional(bar(0, timing.start, timing.end)) : std::nullopt;
    }

    /// The bar of what a call brings about; none if that is out of view.
    std::optional<Rect> effect_of(std::size_t call) const {
        const CallTiming& timing = timeline.schedule->calls[call];
        if (!timing.task) return call_bar(timing);
        if (!std::ranges::binary_search(timeline.tasks, *timing.task)) return std::nullopt;
        return whole_bar(timeline.schedule->tasks[*timing.task]);
    }

    void frame_bar(const std::optional<Rect>& rect, Colour colour) {
        if (rect) outline(rect->inset(-px(0.75F)), colour, 2, 2);
    }

    /// Draws a line from the chosen call to its work, if that starts later. The line goes under the bars, to spare
    /// their labels.
    void link_call_to_work() {
        const auto made = call_bar(timeline.timing()), effect = effect_of(timeline.chosen);
        if (made && effect && effect->left > made->right + px(6))
            dashed_line({{made->right, made->bottom}, {effect->left, effect->top}}, theme.accent, 1.5F);
    }

    void marks() {
        if (timeline.shown) frame_bar(effect_of(*timeline.shown), theme.ink);
        const auto effect = effect_of(timeline.chosen);
        frame_bar(effect, theme.accent);
        if (effect && timeline.timing().task) frame_bar(call_bar(timeline.timing()), theme.accent);
        const float x = std::min(x_at(timeline.moment), plot.right - px(2)), half = px(5);
        line({{x, plot.top}, {x, plot.bottom}}, theme.accent);
        const float top = plot.top - half * 1.4F, right = std::min(x + half, plot.right);
        drawing.emplace_back(Path{{{x - half, top}, {right, top}, {x, plot.top}}, theme.accent});
        if (timeline.frame.view.hidden) return;
        const float radius = text_size(11) * 0.62F;
        std::set<std::pair<int, int>> taken;
        for (const auto& [call, text] : timeline.schedule->mistakes) {
            const auto rect = effect_of(call);
            if (!rect ||
                !taken.emplace(static_cast<int>(rect->left / (radius * 4)), static_cast<int>(rect->top)).second)
                continue;
            frame_bar(rect, theme.bad);
            const Point at = {std::min(rect->left, plot.right - radius), rect->top};
            drawing.fill(around(at, radius), theme.bad, radius);
            put({"!", Font::TextBold, theme.paper}, text_size(11), at, Align::Centre);
        }
    }
};

}  // namespace

Colour colour_of(GpuEngine engine, const Theme& theme) {
    return theme.hues.at(std::array{0, 1, 2, 5}.at(static_cast<u8>(engine)));
}

float rows_height(const HostTimeline& timeline, const Style& style, float row) {
    return around_rows(timeline, style) +
           style.px(row) * static_cast<float>(row_count(timeline, timeline.streams.size() <= most_stream_rows));
}

void draw_rows(const Sketch& sketch, Rect area, const HostTimeline& timeline) {
    RowPainter{sketch, timeline}.paint(area);
}

}  // namespace gridlens::views::host
