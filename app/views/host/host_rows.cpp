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

class RowPainter {
public:
    RowPainter(Sketch& sketch, const HostTimeline& timeline) : sketch_(sketch), timeline_(timeline) {}

    void paint(Rect area) {
        const float room = area.height() - around_rows(timeline_, style_);
        const auto stream_rows = static_cast<float>(row_count(timeline_, true));
        by_stream_ = timeline_.streams.size() <= most_stream_rows &&
                     (stream_rows <= 4 || room >= style_.px(least_row) * stream_rows);
        std::vector<std::string> names = {"Host"};
        if (by_stream_) {
            for (const u32 stream : timeline_.streams) names.push_back(stream_text(stream));
            if (timeline_.streams.empty() || timeline_.streams == std::vector<u32>{0}) names = {"Host", "GPU"};
            if (has_faults(timeline_)) names.emplace_back("Page faults");
        } else {
            names.insert(names.end(), {"To device", "Kernels", "To host"});
        }
        float widest = 0;
        for (const std::string& name : names)
            widest = std::max(widest, style_.width(name, Font::TextBold, style_.text_size(12)));
        const float gutter = std::max(widest, style_.px(44)) + style_.px(10);
        if (!timeline_.slices.empty()) strip(area.cut_top(style_.px(strip_height)), gutter);
        area.cut_top(style_.px(marker_height));
        const Rect ticks = area.cut_bottom(style_.px(axis_height)), labels = area.cut_left(gutter);
        plot_ = area;
        row_height_ = plot_.height() / static_cast<float>(names.size());
        last_row_ = names.size() - 1;
        drawing_.fill({labels.left, plot_.top + row_height_, plot_.right, plot_.bottom}, theme_.panel, style_.px(3));
        for (std::size_t row = 0; row < names.size(); ++row) {
            const Rect rect = bar(row, 0, 0);
            write(drawing_, style_, {labels.left + style_.px(4), rect.top, labels.right, rect.bottom},
                  style_.bold(names[row]), 12);
        }
        axis(ticks);
        link_call_to_work();
        for (const std::size_t call : timeline_.calls) host_bars(call);
        for (const std::size_t task : timeline_.tasks) task_bar(timeline_.schedule->tasks[task]);
        marks();
    }

private:
    float x_at(u64 time) const {
        const double share = static_cast<double>(std::clamp(time, timeline_.from, timeline_.to) - timeline_.from) /
                             static_cast<double>(timeline_.to - timeline_.from);
        return std::lerp(plot_.left, plot_.right - style_.px(2), static_cast<float>(share));
    }

    Rect bar(std::size_t row, u64 start, u64 end) const {
        const float top = plot_.top + row_height_ * static_cast<float>(row),
                    margin = std::max(row_height_ * 0.12F, style_.px(1.5F));
        return {x_at(start), top + margin,
                std::max(x_at(end) - std::max(style_.px(1), 1.0F), x_at(start) + style_.px(1.5F)),
                top + row_height_ - margin};
    }

    bool is_in_view(u64 start, u64 end) const { return end > std::max(start, timeline_.from) && start < timeline_.to; }

    std::size_t row_of(const Task& task) const {
        if (!by_stream_) return task.engine == GpuEngine::ToDevice ? 1 : task.engine == GpuEngine::ToHost ? 3 : 2;
        if (task.faults) return last_row_;
        return 1 + (std::ranges::lower_bound(timeline_.streams, timeline_.program->calls[task.call].stream) -
                    timeline_.streams.begin());
    }

    void add_hotspot(std::size_t call, Rect rect) {
        const float missing = std::max(style_.px(5) - rect.width(), 0.0F) / 2;
        sketch_.hotspots.push_back(
            hotspot_of(timeline_, call, {rect.left - missing, rect.top, rect.right + missing, rect.bottom}));
    }

    /// The whole run, with the part that the rows show framed. The strip's name takes the first `gutter` pixels.
    void strip(Rect area, float gutter) {
        area.cut_bottom(style_.px(4));
        write(drawing_, style_, area.cut_left(gutter), style_.muted("All"), 12);
        drawing_.emplace_back(Box{area, theme_.panel, theme_.border});
        const float each = area.width() / static_cast<float>(timeline_.slices.size());
        Rect rest = area;
        for (const Slice& slice : timeline_.slices) {
            Rect rect = rest.cut_left(each);
            sketch_.hotspots.push_back(hotspot_of(timeline_, slice.call, rect));
            const bool red = slice.mistaken && !timeline_.frame.view.hidden;
            drawing_.fill(rect.cut_bottom(rect.height() * (red ? 1 : slice.busy * 0.8F)),
                          red ? theme_.bad : theme_.masked);
        }
        const auto x = [&](u64 time) {
            return std::lerp(area.left, area.right - style_.px(3),
                             static_cast<float>(time) / static_cast<float>(timeline_.schedule->totals.elapsed));
        };
        drawing_.outline({x(timeline_.from), area.top, x(timeline_.to) + style_.px(3), area.bottom}, theme_.accent, 0,
                         style_.px(2));
    }

    void axis(Rect area) {
        const double unit = timeline_.to - timeline_.from < 10'000'000 ? 1e3 : 1e6;
        const model::Scale scale = {static_cast<double>(timeline_.from) / unit,
                                    static_cast<double>(timeline_.to) / unit};
        const float size = style_.text_size(11);
        float free = area.left;
        for (const double tick : scale.ticks(std::max(static_cast<int>(plot_.width() / (size * 6)), 2))) {
            const float x = x_at(static_cast<u64>(tick * unit));
            drawing_.line({{x, plot_.top}, {x, plot_.bottom + style_.px(3)}}, blend(theme_.paper, theme_.frame, 0.35F),
                          style_.px(1));
            const std::string number =
                tick == std::floor(tick) ? grouped(static_cast<u64>(tick)) : fmt::format("{:.1f}", tick);
            const Run text = style_.muted(answer(timeline_.frame, number) + (unit == 1e3 ? " µs" : " ms"));
            const float width = style_.width(text.text, text.font, size),
                        left = std::min(x - width / 2, area.right - width);
            if (left < free) continue;
            put(drawing_, style_, text, size, {left, area.centre().y + style_.px(1)});
            free = left + width + size;
        }
    }

    /// Writes the first of the texts for which there is room.
    void label(const Rect& rect, std::initializer_list<std::string> texts) {
        const Rect inner = {rect.left + style_.px(2), rect.top, rect.right - style_.px(2), rect.bottom};
        for (const std::string& text : texts) {
            if (write_if_room(drawing_, style_, inner, {text, Font::Text, ink_on_hue}, 13)) return;
        }
    }

    void waiting_bar(const Rect& rect, std::initializer_list<std::string> texts) {
        hatched_box(drawing_, style_, rect, theme_.paper, theme_.masked);
        drawing_.outline(rect, theme_.masked, 0, style_.px(1));
        const float size = style_.text_size(12);
        for (const std::string& text : texts) {
            const float half = style_.width(text, Font::Text, size) / 2 + style_.px(3);
            if (half * 2 + style_.px(6) > rect.width() || size > rect.height()) continue;
            const Point middle = rect.centre();
            const Rect behind = {middle.x - half, middle.y - size * 0.65F, middle.x + half, middle.y + size * 0.65F};
            drawing_.fill(behind.clipped(rect.inset(style_.px(1))), theme_.paper);
            put(drawing_, style_, style_.muted(text), size, middle, Align::Centre);
            return;
        }
    }

    void host_bars(std::size_t number) {
        const Call& call = timeline_.program->calls[number];
        const CallTiming& timing = timeline_.schedule->calls[number];
        if (is_in_view(timing.blocked, timing.resumed)) {
            const std::string text =
                call.type == CallType::HostAccess ? "waits for pages" : "waits in " + call.function;
            waiting_bar(bar(0, timing.blocked, timing.resumed), {text, "waits"});
        }
        if (is_in_view(timing.start, timing.blocked)) {
            const Rect rect = bar(0, timing.start, timing.blocked);
            drawing_.fill(rect, theme_.muted);
            write_if_room(drawing_, style_, rect.inset(style_.px(1)),
                          {std::to_string(number), Font::Text, theme_.paper}, 11);
        }
        if (is_in_view(timing.resumed, timing.end)) {
            const Rect rect = bar(0, timing.resumed, timing.end);
            drawing_.fill(rect, theme_.hues[4], style_.px(2));
            const std::string name = call.uses.empty() ? "" : ' ' + timeline_.program->arrays[call.uses[0].array].name;
            label(rect, {call.function + name, call.function});
        }
        add_hotspot(number, bar(0, timing.start, timing.end));
    }

    /// The host's row is above the GPU's, so a copy to the device points down.
    void pointer(Rect& rect, bool down) {
        const float half = std::min({style_.px(4), rect.width() * 0.35F, rect.height() * 0.3F});
        if (half < style_.px(2)) return;
        const Point at = rect.cut_left(half * 2 + style_.px(5)).centre();
        const float rise = down ? half : -half;
        drawing_.emplace_back(
            Path{{{at.x - half, at.y - rise}, {at.x + half, at.y - rise}, {at.x, at.y + rise}}, ink_on_hue});
    }

    void label_transfer(Rect rect, const Task& task, const Call& call) {
        const bool in = task.engine == GpuEngine::ToDevice, crosses = task.engine != GpuEngine::OnDevice;
        if (crosses) pointer(rect, in);
        const u64 pages = timeline_.schedule->calls[task.call].pages;
        if (task.faults && pages == 0) return label(rect, {"new pages"});
        std::string what = call.type == CallType::Prefetch ? "prefetch"
                           : call.type == CallType::Fill   ? "memset"
                                                           : "copy";
        if (task.faults) what = timeline_.frame.view.hidden ? "pages" : counted(pages, "page");
        label(rect, {crosses ? what + (in ? " to device" : " to host") : what, what});
    }

    /// Pales the part of the shown launch's bar that the time cursor has yet to reach.
    void pale_remainder(Rect rect, const Task& task) {
        const auto length = static_cast<double>(task.end - task.start + task.stalled);
        const u64 reached = task.end - static_cast<u64>((1 - timeline_.progress) * length);
        rect.left = std::min(x_at(std::max(reached, task.start)), rect.right);
        drawing_.fill(rect, blend(colour_of(task.engine, theme_), picture::rgb(0xffffff), 0.7F));
    }

    /// A task's bar, which in a stream's row includes the time for which it was stalled.
    Rect whole_bar(const Task& task) const {
        return bar(row_of(task), task.start - (by_stream_ ? task.stalled : 0), task.end);
    }

    void task_bar(const Task& task) {
        const Call& call = timeline_.program->calls[task.call];
        const std::size_t row = row_of(task);
        if (by_stream_ && is_in_view(task.start - task.stalled, task.start))
            waiting_bar(bar(row, task.start - task.stalled, task.start), {call.function + " waits for pages", "waits"});
        add_hotspot(task.call, whole_bar(task));
        if (!is_in_view(task.start, task.end)) return;
        const Rect rect = bar(row, task.start, task.end);
        drawing_.fill(rect, colour_of(task.engine, theme_), style_.px(2));
        if (task.engine != GpuEngine::Sms) return label_transfer(rect, task, call);
        if (task.call == timeline_.shown && timeline_.progress < 1) pale_remainder(rect, task);
        label(rect, {call.function});
    }

    /// The bar of the host's time in a call; none if that is out of view.
    std::optional<Rect> call_bar(const CallTiming& timing) const {
        return is_in_view(timing.start, timing.end) ? std::optional(bar(0, timing.start, timing.end)) : std::nullopt;
    }

    /// The bar of what a call brings about; none if that is out of view.
    std::optional<Rect> effect_of(std::size_t call) const {
        const CallTiming& timing = timeline_.schedule->calls[call];
        if (!timing.task) return call_bar(timing);
        if (!std::ranges::binary_search(timeline_.tasks, *timing.task)) return std::nullopt;
        return whole_bar(timeline_.schedule->tasks[*timing.task]);
    }

    void outline(const std::optional<Rect>& rect, Colour colour) {
        if (rect) drawing_.outline(rect->inset(-style_.px(0.75F)), colour, style_.px(2), style_.px(2));
    }

    /// Draws a line from the chosen call to its work, if that starts later. The line goes under the bars, to spare
    /// their labels.
    void link_call_to_work() {
        const auto made = call_bar(timeline_.timing()), effect = effect_of(timeline_.chosen);
        if (made && effect && effect->left > made->right + style_.px(6))
            dashed_line(drawing_, style_, {{made->right, made->bottom}, {effect->left, effect->top}}, theme_.accent,
                        style_.px(1.5F));
    }

    void marks() {
        if (timeline_.shown) outline(effect_of(*timeline_.shown), theme_.ink);
        const auto effect = effect_of(timeline_.chosen);
        outline(effect, theme_.accent);
        if (effect && timeline_.timing().task) outline(call_bar(timeline_.timing()), theme_.accent);
        const float x = std::min(x_at(timeline_.moment), plot_.right - style_.px(2)), half = style_.px(5);
        drawing_.line({{x, plot_.top}, {x, plot_.bottom}}, theme_.accent, style_.px(1));
        const float top = plot_.top - half * 1.4F, right = std::min(x + half, plot_.right);
        drawing_.emplace_back(Path{{{x - half, top}, {right, top}, {x, plot_.top}}, theme_.accent});
        if (timeline_.frame.view.hidden) return;
        const float radius = style_.text_size(11) * 0.62F;
        std::set<std::pair<int, int>> taken;
        for (const auto& [call, text] : timeline_.schedule->mistakes) {
            const auto rect = effect_of(call);
            if (!rect ||
                !taken.emplace(static_cast<int>(rect->left / (radius * 4)), static_cast<int>(rect->top)).second)
                continue;
            outline(rect, theme_.bad);
            const Point at = {std::min(rect->left, plot_.right - radius), rect->top};
            drawing_.fill(Rect{at.x, at.y, at.x, at.y}.inset(-radius), theme_.bad, radius);
            put(drawing_, style_, {"!", Font::TextBold, theme_.paper}, style_.text_size(11), at, Align::Centre);
        }
    }

    Sketch& sketch_;
    const HostTimeline& timeline_;
    Drawing& drawing_ = sketch_.drawing;
    const Style& style_ = sketch_.style;
    const Theme& theme_ = style_.theme;
    Rect plot_;
    float row_height_ = 0;
    std::size_t last_row_ = 0;
    bool by_stream_ = true;
};

}  // namespace

Colour colour_of(GpuEngine engine, const Theme& theme) {
    return theme.hues.at(std::array{0, 1, 2, 5}.at(static_cast<u8>(engine)));
}

float rows_height(const HostTimeline& timeline, const Style& style, float row) {
    return around_rows(timeline, style) +
           style.px(row) * static_cast<float>(row_count(timeline, timeline.streams.size() <= most_stream_rows));
}

void draw_rows(Sketch& sketch, Rect area, const HostTimeline& timeline) { RowPainter(sketch, timeline).paint(area); }

}  // namespace gridlens::views::host
