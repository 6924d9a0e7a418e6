#include "app/picture/rulers.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "app/picture/typeset.h"

namespace gridlens::picture {
namespace {

/// The wordings of a label, longest first.
using Wordings = std::vector<std::string>;

struct Ruler {
    Drawing& drawing;
    const Pane& pane;
    const Style& style;
    const Lattice& lattice = pane.sheet->lattice;
    const Rect visible = pane.lens.sheet_rect(lattice).clipped(pane.lens.viewport);
    const float size = ruler_size(style);

    float width(const std::string& text) const { return style.width(text, Font::Text, size); }

    /// Numbers every group of `cells` cells along the top or the left, or every 2nd, 4th, ... as room allows.
    /// `zero` is the group numbered 0. The first label, or all if they fit, have `prefix`.
    void edge(bool top, u64 cells, i64 zero, u64 step, const Wordings& prefixes) const {
        const Axis& axis = top ? lattice.x : lattice.y;
        const Projection projection = top ? pane.lens.across(lattice) : pane.lens.down(lattice);
        const double origin = projection.origin, scale = projection.scale;
        const float from = top ? visible.left : visible.top, to = top ? visible.right : visible.bottom;
        const auto first = static_cast<i64>(axis.slot_at((from - origin) / scale) / cells);
        const auto last = static_cast<i64>(axis.slot_at((to - origin) / scale) / cells);
        const auto number = [&](i64 group) { return std::to_string((group - zero) * static_cast<i64>(step)); };
        const double pitch = (static_cast<double>(cells) + (cells == axis.tile ? axis.tile_gap : 0)) * scale;
        const float widest = std::max(width(number(first)), width(number(last)));
        const double room = top ? widest + size * 0.9F : size * (pitch >= size * 1.35F ? 1.35F : 2.0F);
        const auto every = static_cast<i64>(std::bit_ceil(static_cast<u64>(std::ceil(room / pitch))));
        const auto fits = [&](const std::string& prefix) { return !top || width(prefix) + room <= pitch; };
        const auto common = cells > 1 ? std::ranges::find_if(prefixes, fits) : prefixes.end();

        float taken = -1e9F;
        for (i64 group = zero + (floor_div(first - zero - 1, every) + 1) * every; group <= last; group += every) {
            const double begin = origin + axis.start(group * cells) * scale;
            const double end = begin + static_cast<double>(cells) * scale;
            const double seen_from = std::max<double>(begin, from), seen_to = std::min<double>(end, to);
            if (seen_to - seen_from < std::min<double>(size, (end - begin) * 0.6)) continue;
            const auto middle = static_cast<float>((seen_from + seen_to) / 2);
            const std::string prefix = common != prefixes.end() ? *common : taken < -1e8F ? prefixes.back() : "";
            const Run run = style.muted(prefix + number(group));
            // A lone prefix hangs out to the left, so that the number stays over its cells.
            const float hang = top && common == prefixes.end() ? width(prefix) : 0;
            const float length = top ? width(run.text) : size;
            const float start =
                std::max(middle - (length - hang) / 2 - hang, top ? pane.area.left : visible.top - size * 0.1F);
            if (start < taken || start + length > (top ? pane.area.right : pane.area.bottom)) continue;
            taken = start + length + size * 0.3F;
            if (top) put(drawing, style, run, size, {start, visible.top - size * 0.95F});
            if (!top) put(drawing, style, run, size, {visible.left - size * 0.7F, start + size / 2}, Align::Right);
        }
    }

    /// Calls `visit` with the first and last slot of each rectangle of `across` by `down` cells that is in view.
    template <class Visit>
    void each(u64 across, u64 down, Visit visit) const {
        const auto starts = [](const Axis& axis, u64 cells, Projection projection, float from, float to) {
            std::vector<u64> slots;
            u64 slot = axis.slot_at(projection.length(from));
            slot -= slot % axis.stride() % cells;
            for (const u64 last = axis.slot_at(projection.length(to)); slot <= last;) {
                slots.push_back(slot);
                const bool ends_slice = slot % axis.stride() + cells >= axis.cells;
                slot = ends_slice ? (slot / axis.stride() + 1) * axis.stride() : slot + cells;
            }
            return slots;
        };
        const auto columns = starts(lattice.x, across, pane.lens.across(lattice), visible.left, visible.right);
        for (const u64 y : starts(lattice.y, down, pane.lens.down(lattice), visible.top, visible.bottom)) {
            for (const u64 x : columns) {
                if (lattice.id_at({x, y})) visit(Slot{x, y}, Slot{x + across - 1, y + down - 1});
            }
        }
    }

    bool titles_fit(double gap) const { return gap * pane.lens.scale >= size * 1.35; }

    /// A title above each such rectangle, or above the first row only where the gaps are too small. False if none fit.
    template <class Words>
    bool titles(u64 across, u64 down, double gap, Words words) const {
        if (static_cast<double>(across) * pane.lens.scale < size * 1.2) return false;
        const bool all = titles_fit(gap);
        if (!all && static_cast<double>(down) * pane.lens.scale < 2) return false;
        each(across, down, [&](Slot first, Slot last) {
            const Rect rect = pane.lens.rect_of(lattice, first, last).clipped(pane.lens.viewport);
            if (rect.height() < 1 || (!all && rect.top > visible.top + 1)) return;
            if (rect.top > visible.top + 1 && rect.top < visible.top + size * 0.6F) return;
            for (const std::string& text : words(first)) {
                if (width(text) > rect.width()) continue;
                put(drawing, style, style.muted(text), size,
                    {rect.centre().x, rect.top - size * 0.6F - std::min(style.px(6), size * 0.45F)}, Align::Centre);
                return;
            }
        });
        return all;
    }

    /// The line between the cells of a tile that are below `id` and those that are not.
    void divide(u64 id, Colour colour, float line) const {
        const Slot slot = lattice.slot_of(id);
        const u64 column = slot.x % lattice.x.stride() % lattice.x.tile,
                  row = slot.y % lattice.y.stride() % lattice.y.tile;
        const Rect cell = pane.lens.rect_of(lattice, slot);
        const Rect whole =
            pane.lens.rect_of(lattice, {slot.x - column, slot.y}, {slot.x - column + lattice.x.tile - 1, slot.y});
        Path path = {.stroke = colour, .line = line};
        if (column > 0 && row + 1 < lattice.y.tile) path.points.push_back({whole.left, cell.bottom});
        if (column > 0) path.points.push_back({cell.left, cell.bottom});
        path.points.push_back({cell.left, cell.top});
        if (row > 0) path.points.push_back({whole.right, cell.top});
        for (Point& point : path.points) point = {std::round(point.x), std::round(point.y)};
        if (path.points.size() > 1) drawing.emplace_back(std::move(path));
    }

    void outline_blocks() const {
        const auto gap = static_cast<float>(lattice.x.tile_gap * pane.lens.scale);
        if (gap < 3.5F) return;
        drawing.emplace_back(Clip{pane.lens.viewport});
        each(lattice.x.tile, lattice.y.tile, [&](Slot first, Slot last) {
            const Rect rect = pane.lens.rect_of(lattice, first, last).inset(-std::min(gap * 0.2F, style.px(2.5F)));
            const Rect sharp = {std::round(rect.left) - 0.5F, std::round(rect.top) - 0.5F,
                                std::round(rect.right) + 0.5F, std::round(rect.bottom) + 0.5F};
            drawing.outline(sharp, style.theme.frame, std::min(gap / 2, style.px(6)),
                            std::max(1.0F, std::floor(style.scale)));
            const u64 id = *lattice.id_at(first), rank = id % lattice.tile_cells;
            const u64 end = std::min(rank + lattice.x.tile * lattice.y.tile, lattice.tile_cells);
            for (u64 warp = (rank / warp_size + 1) * warp_size; warp < end; warp += warp_size)
                divide(id - rank + warp, style.theme.frame, gap < 6 ? 1.0F : 2.0F);
        });
        drawing.emplace_back(Unclip{});
    }
};

float width_for(const Style& style, const std::string& label) {
    return style.width(label, Font::Text, ruler_size(style)) + ruler_size(style) * 0.7F;
}

/// As wide as any number up to this one can be.
std::string zeros(u64 number) { return std::string(std::to_string(number).size(), '0'); }

}  // namespace

float ruler_size(const Style& style) { return std::max(style.px(12.5F), style.smallest_text); }

float ruler_height(const Style& style) { return ruler_size(style) * 1.5F; }

float thread_ruler_width(const run::Outcome& outcome, const Style& style) {
    const Dim3 grid = outcome.shape().grid;
    const int dimensions = outcome.launch_text().dimensions;
    if (dimensions == 3) return 0;
    return width_for(style, dimensions == 1 ? "block " + zeros(grid.x - 1) : "y = " + zeros(grid.y - 1));
}

float memory_ruler_width(const MemoryExtent& extent, const Style& style) {
    const u64 most = std::max(extent.count() + extent.after, extent.before * 10);
    if (extent.shape.size() == 1) return width_for(style, zeros(most));
    if (extent.shape.size() != 2) return 0;
    return width_for(style, "row " + zeros(most / extent.shape[1] + (extent.before > 0 ? 10 : 0)));
}

void draw_thread_rulers(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style) {
    const Ruler ruler = {drawing, pane, style};
    const Lattice& lattice = ruler.lattice;
    ruler.outline_blocks();
    const int dimensions = frame.outcome->launch_text().dimensions;
    if (dimensions == 3) {
        ruler.titles(lattice.x.cells, lattice.y.cells, lattice.y.slice_gap, [&](Slot first) {
            const u64 z = lattice.slice_at(first), block = z / lattice.depth, thread = z % lattice.depth;
            return Wordings{fmt::format("z = {}: blockIdx.z = {}, threadIdx.z = {}", z, block, thread),
                            fmt::format("z = {} × {} + {} = {}", block, lattice.depth, thread, z),
                            fmt::format("z = {}", z), std::to_string(z)};
        });
    } else if (dimensions == 2) {
        ruler.edge(true, lattice.x.tile, 0, 1, {"blockIdx.x = ", "x = "});
        ruler.edge(false, lattice.y.tile, 0, 1, {"y = "});
    } else {
        const u64 across = lattice.x.cells / lattice.x.tile;
        // A row's label is its first block, so it is true only while that is in view.
        const bool from_start = pane.lens.sheet_rect(lattice).left >= pane.lens.viewport.left - pane.lens.scale;
        if (across > 1 && from_start && lattice.y.cells > lattice.y.tile && !ruler.titles_fit(lattice.y.tile_gap)) {
            // Titles over the first row alone would read as those of whole columns.
            ruler.edge(true, lattice.x.tile, 0, 1, {"+"});
            return ruler.edge(false, lattice.y.tile, 0, across, {"block "});
        }
        const bool titled =
            across > 1 && ruler.titles(lattice.x.tile, lattice.y.tile, lattice.y.tile_gap, [&](Slot first) {
                const std::string block = std::to_string(*lattice.id_at(first) / lattice.tile_cells);
                return Wordings{"blockIdx.x = " + block, "block " + block, block};
            });
        if (!titled && (across == 1 || from_start)) ruler.edge(false, lattice.y.tile, 0, across, {"block "});
    }
}

void draw_memory_rulers(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style) {
    const Ruler ruler = {drawing, pane, style};
    const Sheet& sheet = *pane.sheet;
    const Lattice& lattice = sheet.lattice;
    const MemoryExtent extent = memory_extent(frame, *sheet.buffer);
    const std::size_t rank = extent.shape.size();
    const auto lead_rows = static_cast<i64>(sheet.lead / lattice.x.cells);
    if (rank == 1) {
        ruler.edge(false, 1, lead_rows, lattice.x.cells, {""});
        if (lattice.y.cells > 1) ruler.edge(true, 1, 0, 1, {"+"});
    } else if (rank == 2) {
        ruler.edge(true, 1, 0, 1, {"col "});
        ruler.edge(false, 1, lead_rows, 1, {"row "});
    } else {
        const std::string& name = frame.outcome->job().buffers[*sheet.buffer].name;
        ruler.titles(lattice.x.cells, lattice.y.cells, lattice.y.slice_gap, [&](Slot first) {
            const u64 slice = lattice.slice_at(first) - sheet.lead / lattice.tile_cells;  // wraps before the buffer
            if (slice >= ceil_div(sheet.count, lattice.tile_cells)) return Wordings{"outside " + name, "outside"};
            const std::string index = subscripts_text(slice, std::span(extent.shape).first(rank - 2));
            return Wordings{name + index, index};
        });
    }
    if (pane.lens.scale < smallest_shape) return;  // the line would cover the cells that it sets apart
    drawing.emplace_back(Clip{pane.lens.viewport});
    if (extent.before > 0) ruler.divide(sheet.lead, style.theme.ink, std::round(style.px(2)));
    if (extent.after > 0) ruler.divide(sheet.lead + sheet.count, style.theme.ink, std::round(style.px(2)));
    drawing.emplace_back(Unclip{});
}

}  // namespace gridlens::picture
