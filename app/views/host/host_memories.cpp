#include "app/views/host/host_memories.h"

#include <fmt/format.h>

#include <cmath>

#include "gpu/base/text.h"

namespace gridlens::views::host {
namespace {

constexpr float memory_title = 22, memory_margin = 5, least_array_row = 16;

/// The host's side and the device's. A managed array is in both, on one row.
struct ArrayLayout {
    std::array<std::vector<const ArrayState*>, 2> sides;  ///< by row
    std::array<u64, 2> left_out{};
};

bool is_on(Memory memory, std::size_t side) {
    return memory == Memory::Managed || (memory == Memory::Device) == (side == 1);
}

/// Where rows are short, the chosen call's arrays come first.
ArrayLayout layout_of(const HostTimeline& timeline, std::size_t rows) {
    const auto& arrays = timeline.program->arrays;
    const auto memory_of = [&arrays](const ArrayState* state) { return arrays[state->array].memory; };
    std::vector<u32> used;
    for (const Use& use : timeline.call().uses) {
        used.push_back(use.array);
        if (const auto twin = arrays[use.array].twin) used.push_back(*twin);
    }
    std::ranges::sort(used);
    ArrayLayout layout;
    std::vector<const ArrayState*> kept;
    std::array<u64, 2> taken{};
    for (const bool wanted : {true, false}) {
        for (const ArrayState& state : timeline.memories) {
            if (std::ranges::binary_search(used, state.array) != wanted) continue;
            const std::array on = {is_on(memory_of(&state), 0), is_on(memory_of(&state), 1)};
            const bool fits = (!on[0] || taken[0] < rows) && (!on[1] || taken[1] < rows);
            for (const std::size_t side : {0, 1}) (fits ? taken[side] : layout.left_out[side]) += on[side] ? 1 : 0;
            if (fits) kept.push_back(&state);
        }
    }
    std::ranges::sort(kept, {}, [&](const ArrayState* state) {
        return std::pair(memory_of(state) != Memory::Managed, state->array);
    });
    for (const ArrayState* state : kept) {
        for (const std::size_t side : {0, 1}) {
            if (is_on(memory_of(state), side)) layout.sides[side].push_back(state);
        }
    }
    return layout;
}

void draw_freshness(const Sketch& sketch, const Rect& rect, Freshness freshness) {
    const Theme& theme = sketch.theme;
    Run word = sketch.muted("not set");
    if (freshness == Freshness::Current) {
        sketch.fill(rect, theme.hues[6]);
        word = {"up to date", Font::Text, ink_on_hue};
    } else if (freshness == Freshness::Stale) {
        sketch.hatched_box(rect, theme.warning_wash, blend(theme.warning_wash, theme.warning, 0.25F));
        word = {"older values", Font::Text, theme.warning};
    } else if (freshness == Freshness::Changing) {
        sketch.box(rect.inset(sketch.px(1)), theme.highlight, theme.accent, 0, 1.5F);
        word = sketch.plain("being written");
    }
    if (!sketch.write_if_room(rect.inset(sketch.px(1)), word, 12) && freshness != Freshness::Blank) {
        word.text = freshness == Freshness::Current ? "new" : freshness == Freshness::Stale ? "old" : "...";
        sketch.write_if_room(rect.inset(sketch.px(1)), word, 12);
    }
}

/// Gives how many pages are on that side.
u64 draw_pages(const Sketch& sketch, const Rect& rect, const ArrayState& state, u64 bytes, PageLocation side) {
    const u64 pages = ceil_div(bytes, page_bytes);
    const auto x = [&](u64 page) {
        return std::lerp(rect.left, rect.right, static_cast<float>(page) / static_cast<float>(pages));
    };
    u64 here = 0;
    float drawn = rect.left - 1;
    for (const MemoryRange& range : state.ranges) {
        if (range.side != side) continue;
        const u64 first = range.first / page_bytes, end = ceil_div(range.end, page_bytes);
        here += end - first;
        if (x(end) < drawn + 1) continue;
        drawn = x(end);
        sketch.fill({std::min(x(first), drawn - 1), rect.top, drawn, rect.bottom}, sketch.theme.hues[6]);
    }
    for (u64 page = 1; page < pages && x(1) - rect.left >= sketch.px(4); ++page)
        sketch.line({{x(page), rect.top}, {x(page), rect.bottom}}, sketch.theme.frame, 0.6F);
    return here;
}

void draw_array(const Sketch& sketch, Rect row, const HostTimeline& timeline, const ArrayState& state,
                PageLocation side, float name_width) {
    const model::host::Array& array = timeline.program->arrays[state.array];
    constexpr std::array<std::string_view, 4> kinds = {"pageable", "pinned", "device", "managed"};
    const std::string kind(kinds.at(static_cast<u8>(array.memory)));
    sketch.hotspot(
        row, fmt::format("{}: {} of {} memory", array.name, answer(timeline.frame, byte_size(array.bytes)), kind));
    sketch.write(row.cut_left(name_width), sketch.code(array.name), 13);
    row.cut_left(sketch.px(6));
    const Rect note = row.cut_right(sketch.width("000 pages", Font::Text, sketch.text_size(11)) + sketch.px(5));
    const float margin = std::max(row.height() * 0.12F, sketch.px(1));
    const Rect bar = {row.left, row.top + margin, row.right, row.bottom - margin};
    sketch.fill(bar, sketch.theme.paper);
    std::string text = array.memory == Memory::Device ? byte_size(array.bytes) : kind;
    if (timeline.frame.view.hidden) {
        sketch.write_if_room(bar, sketch.muted("?"), 12);
        text = array.memory == Memory::Device ? "" : kind;
    } else if (array.memory == Memory::Managed) {
        text = counted(draw_pages(sketch, bar, state, array.bytes, side), "page");
    } else {
        const auto x = [&](u64 byte) {
            return std::lerp(bar.left, bar.right, static_cast<float>(byte) / static_cast<float>(array.bytes));
        };
        float drawn = bar.left;
        for (const MemoryRange& range : state.ranges) {
            if (x(range.end) < drawn + 1) continue;
            draw_freshness(sketch, {drawn, bar.top, x(range.end), bar.bottom}, range.freshness);
            drawn = x(range.end);
        }
    }
    sketch.outline(bar, sketch.theme.frame);
    sketch.write(note, sketch.muted(text), 11, Align::Right);
}

/// The arrays between which the chosen call moves bytes across the link: the host's, the device's, and which way.
std::vector<std::tuple<u32, u32, bool>> crossings_of(const HostTimeline& timeline) {
    std::vector<std::tuple<u32, u32, bool>> crossings;
    const Call& call = timeline.call();
    if (call.type == CallType::Copy && timeline.timing().task) {
        const GpuEngine unit = timeline.schedule->tasks[*timeline.timing().task].engine;
        const bool in = unit == GpuEngine::ToDevice;
        if (unit != GpuEngine::OnDevice)
            crossings.emplace_back(call.uses[in ? 0 : 1].array, call.uses[in ? 1 : 0].array, in);
    }
    for (const PageMove& move :
         std::ranges::equal_range(timeline.schedule->moves, timeline.chosen, {}, &PageMove::call)) {
        const std::tuple crossing(move.array, move.array, move.to == PageLocation::Device);
        if (move.from != PageLocation::Nowhere && (crossings.empty() || crossings.back() != crossing))
            crossings.push_back(crossing);
    }
    return crossings;
}

}  // namespace

std::size_t array_rows_of(const Program& program) {
    constexpr i64 most_rows = 8;
    std::array<i64, 2> counts{};
    const auto count = [&](u32 array, i64 change) {
        for (const std::size_t side : {0, 1}) counts[side] += is_on(program.arrays[array].memory, side) ? change : 0;
    };
    for (u32 array = 0; array < program.arrays.size(); ++array) count(array, 1);
    for (const Call& call : program.calls) {
        if (call.type == CallType::Allocate) count(call.uses[0].array, -1);
    }
    i64 most = std::ranges::max(counts);
    for (const Call& call : program.calls) {
        if (call.type == CallType::Allocate || call.type == CallType::Free)
            count(call.uses[0].array, call.type == CallType::Free ? -1 : 1);
        most = std::max(most, std::ranges::max(counts));
    }
    return std::clamp<i64>(most, 1, most_rows);
}

float memories_height(std::size_t array_rows, const Style& style, float row) {
    return style.px(memory_title + memory_margin + row * static_cast<float>(array_rows));
}

void draw_memories(const Sketch& sketch, Rect area, const HostTimeline& timeline, std::size_t array_rows) {
    const Theme& theme = sketch.theme;
    const float room = area.height() - sketch.px(memory_title + memory_margin);
    const auto wanted = static_cast<float>(array_rows);
    const auto rows = static_cast<std::size_t>(std::clamp(
        room / std::max(sketch.px(least_array_row), sketch.text_size(11) * 1.3F) + 0.01F, 0.0F, wanted + 0.01F));
    const float row_height = room / static_cast<float>(std::max<std::size_t>(rows, 1));
    const ArrayLayout layout = layout_of(timeline, rows);
    const float link = std::clamp(area.width() * 0.07F, sketch.px(sketch.sparse ? 48 : 36), sketch.px(70));
    const std::array cards = {area.cut_left((area.width() - link) / 2), area.cut_right(area.width() - link)};
    sketch.write({area.left, area.top, area.right, area.top + sketch.px(memory_title)}, sketch.muted("PCIe"), 11,
                 Align::Centre);
    const auto row_top = [&](std::size_t row) {
        return area.top + sketch.px(memory_title) + row_height * static_cast<float>(row);
    };
    float name_width = 0;
    for (const auto& side : layout.sides) {
        for (const ArrayState* state : side) {
            const std::string& name = timeline.program->arrays[state->array].name;
            name_width = std::max(name_width, sketch.width(name, Font::Code, sketch.text_size(13)));
        }
    }
    for (const std::size_t side : {0, 1}) {
        sketch.box(cards[side], side == 0 ? theme.card : theme.panel, theme.border, 5);
        const float left = cards[side].left + sketch.px(7), right = cards[side].right - sketch.px(7);
        Rect title = {left, area.top, right, row_top(0)};
        sketch.write_lead(title, sketch.bold(side == 0 ? "Host memory" : "Device memory"), 12, sketch.px(8));
        const u64 more = layout.left_out[side];
        const std::string when = fmt::format("{}at {}", more != 0 ? fmt::format("{} more, ", grouped(more)) : "",
                                             answer(timeline.frame, duration_text(timeline.moment)));
        sketch.write(title, {when, Font::Text, theme.accent}, 11, Align::Right);
        for (std::size_t row = 0; row < layout.sides[side].size(); ++row) {
            draw_array(sketch, {left, row_top(row), right, row_top(row + 1)}, timeline, *layout.sides[side][row],
                       side == 0 ? PageLocation::Host : PageLocation::Device,
                       std::min(name_width, (right - left) * 0.35F));
        }
    }
    if (timeline.frame.view.hidden) return;
    for (const auto& [near, far, in] : crossings_of(timeline)) {
        const auto& [host, device] = layout.sides;
        const std::size_t host_row = std::ranges::find(host, near, &ArrayState::array) - host.begin();
        const std::size_t device_row = std::ranges::find(device, far, &ArrayState::array) - device.begin();
        if (host_row == host.size() || device_row == device.size()) continue;
        const Point a = {area.left + sketch.px(3), row_top(host_row) + row_height / 2};
        const Point b = {area.right - sketch.px(3), row_top(device_row) + row_height / 2};
        sketch.arrow(in ? a : b, in ? b : a, theme.accent);
    }
}

}  // namespace gridlens::views::host
