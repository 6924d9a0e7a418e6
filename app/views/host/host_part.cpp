// Which part of a long run the host's timeline shows, and a summary of all of it.
#include <cmath>
#include <set>

#include "app/views/host/host_view.h"

namespace gridlens::views::host {
namespace {

std::vector<Slice> slices_of(const Schedule& schedule) {
    constexpr u64 count = 120;
    const double each = static_cast<double>(schedule.totals.elapsed) / count;
    const auto slice_at = [each](u64 time) {
        return std::min(static_cast<u64>(static_cast<double>(time) / each), count - 1);
    };
    std::vector<Slice> slices(count);
    for (const Task& task : schedule.tasks) {
        for (u64 at = slice_at(task.start); at <= slice_at(task.end); ++at) {
            const double first = std::max(static_cast<double>(task.start) / each, static_cast<double>(at));
            const double end = std::min(static_cast<double>(task.end) / each, static_cast<double>(at + 1));
            slices[at].busy = std::min(slices[at].busy + static_cast<float>(end - first), 1.0F);
        }
    }
    for (std::size_t call = schedule.calls.size(); call-- != 0;) {
        const CallTiming& timing = schedule.calls[call];
        for (u64 at = slice_at(timing.begins); at <= slice_at(timing.done); ++at) slices[at].call = call;
    }
    for (u64 at = 1; at < count; ++at) slices[at].call = slices[at].call != 0 ? slices[at].call : slices[at - 1].call;
    for (const auto& [call, text] : schedule.mistakes) {
        Slice& slice = slices[slice_at(schedule.calls[call].begins)];
        if (!slice.mistaken) slice = {slice.busy, call, true};
    }
    return slices;
}

}  // namespace

void choose_part(Story& story) {
    constexpr std::ptrdiff_t most_whole = 160, each_side = 32;
    const Schedule& schedule = *story.schedule;
    std::vector<u64> starts;
    starts.reserve(schedule.calls.size() + schedule.tasks.size());
    for (const CallTiming& timing : schedule.calls) starts.push_back(timing.start);
    for (const Task& task : schedule.tasks) starts.push_back(task.start);
    story.to = std::max<u64>(schedule.totals.elapsed, 1);
    if (std::ssize(starts) > most_whole && schedule.totals.elapsed != 0) {
        std::ranges::sort(starts);
        const std::ptrdiff_t middle = std::clamp(std::ranges::lower_bound(starts, story.moment) - starts.begin(),
                                                 each_side, std::ssize(starts) - each_side);
        story.from = starts[middle - each_side];
        if (middle + each_side < std::ssize(starts)) story.to = std::max(starts[middle + each_side], story.from + 1);
        story.slices = slices_of(schedule);
    }
    for (std::size_t call = 0; call < schedule.calls.size(); ++call) {
        if (schedule.calls[call].end > story.from && schedule.calls[call].start < story.to) story.calls.push_back(call);
    }
    std::set<u32> streams;
    for (std::size_t number = 0; number < schedule.tasks.size(); ++number) {
        const Task& task = schedule.tasks[number];
        if (!task.faults) streams.insert(story.program->calls[task.call].stream);
        if (task.end > story.from && task.start - task.stalled < story.to) story.tasks.push_back(number);
    }
    story.streams.assign(streams.begin(), streams.end());
}

void draw_strip(Drawing& drawing, const Style& style, Rect area, float gutter, const Story& story, Hotspots& hotspots) {
    const picture::Theme& theme = style.theme;
    area.cut_bottom(style.px(4));
    write(drawing, style, area.cut_left(gutter), {"All", Font::Text, theme.muted}, 12);
    drawing.emplace_back(picture::Box{area, theme.panel, theme.border});
    const float each = area.width() / static_cast<float>(story.slices.size());
    Rect rest = area;
    for (const Slice& slice : story.slices) {
        Rect rect = rest.cut_left(each);
        hotspots.push_back(hotspot_of(story, slice.call, rect));
        const bool red = slice.mistaken && !story.frame.view.hidden;
        drawing.emplace_back(picture::Box{rect.cut_bottom(rect.height() * (red ? 1 : slice.busy * 0.8F)),
                                          red ? theme.bad : theme.masked});
    }
    const auto x = [&](u64 time) {
        return std::lerp(area.left, area.right - style.px(3),
                         static_cast<float>(time) / static_cast<float>(story.schedule->totals.elapsed));
    };
    drawing.emplace_back(picture::Box{
        {x(story.from), area.top, x(story.to) + style.px(3), area.bottom}, {}, theme.accent, 0, style.px(2)});
}

}  // namespace gridlens::views::host
