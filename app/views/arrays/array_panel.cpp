#include "app/views/arrays/array_panel.h"

#include <cmath>
#include <set>

#include "app/picture/value_colours.h"

namespace gridlens::views::arrays {
namespace {

constexpr Colour white = picture::rgb(0xffffff), black = picture::rgb(0);

/// The hue, so many times as far from white.
Colour deepened(Colour hue, float factor) {
    const auto part = [factor](u8 value) {
        return static_cast<u8>(std::max(255 - static_cast<float>(255 - value) * factor, 0.0F));
    };
    return {part(hue.r), part(hue.g), part(hue.b), hue.a};
}

bool is_dark(const Theme& theme) { return theme.paper.g < 128; }

/// Whether each cell is drawn as a shape of its own.
bool has_shapes(const Style& style, const PlacedArray& placed) {
    return std::min(placed.cell_width(), placed.cell_height()) >= style.px(9);
}

/// Calls `each(row, column)` for every slot that the region has a part in.
template <class Each>
void for_each_slot(const PlacedArray& placed, const Region& region, const Each& each) {
    const u32 left = placed.columns.slot_of(region.left), right = placed.columns.slot_of(region.right - 1);
    for (u32 row = placed.rows.slot_of(region.top); row <= placed.rows.slot_of(region.bottom - 1); ++row) {
        for (u32 column = left; column <= right; ++column) each(row, column);
    }
}

/// Three dots in the direction of what is folded away.
void draw_dots(const Sketch& sketch, const Rect& rect, bool rows, bool columns, Colour colour) {
    const float side = std::min(rect.width(), rect.height()), radius = std::max(side * 0.04F, 0.8F);
    for (const float step : {-0.2F, 0.0F, 0.2F}) {
        const Point at = {rect.centre().x + (columns ? step * side : 0), rect.centre().y + (rows ? step * side : 0)};
        sketch.drawing.fill(around(at, radius), colour, radius);
    }
}

/// Draws regions as patches of colour, with lines between the cells if those are large enough.
void draw_patches(const Sketch& sketch, const Panel& panel, const PlacedArray& placed) {
    for (const Layer& layer : panel.layers) {
        std::set<std::array<long, 4>> drawn;
        for (const Region& region : layer.regions) {
            const Rect rect = layer.tone == Tone::None ? placed.rect_of(region) : visible_rect(sketch, placed, region);
            const auto coarse = [&](float at) { return std::lround(at / sketch.px(2)); };
            if (drawn.insert({coarse(rect.left), coarse(rect.top), coarse(rect.right), coarse(rect.bottom)}).second)
                sketch.fill(rect, fill_of(layer.tone, layer.hue, sketch.theme));
        }
    }
    const Rect& all = placed.cells;
    const float least = sketch.px(4), half = std::max(sketch.px(0.3F), 0.5F);
    for (u32 row = 1; placed.cell_height() >= least && row < placed.rows.slots(); ++row) {
        const float y = placed.slot_rect(row, 0).top;
        sketch.fill({all.left, y - half, all.right, y + half}, sketch.theme.paper);
    }
    for (u32 column = 1; placed.cell_width() >= least && column < placed.columns.slots(); ++column) {
        const float x = placed.slot_rect(0, column).left;
        sketch.fill({x - half, all.top, x + half, all.bottom}, sketch.theme.paper);
    }
}

/// Numbers the rows or the columns: first those of the selection and of what is lit up, then others while there is
/// room.
void draw_ruler(const Sketch& sketch, const Panel& panel, const PlacedArray& placed, bool of_rows) {
    const Axis& axis = of_rows ? placed.rows : placed.columns;
    const u32 in_slice = of_rows ? panel.shape.rows : panel.shape.columns;
    const float size = ruler_size(sketch);
    std::vector<std::pair<float, float>> taken;
    const auto offer = [&](u32 index, Colour colour) {
        const u32 slot = axis.slot_of(index), number = index % (in_slice + 1);
        if (axis.count(slot) > 1 || number == in_slice) return;
        const Run run = {std::to_string(of_rows ? number : number / panel.shape.channels), Font::Text, colour};
        const Point middle = (of_rows ? placed.slot_rect(slot, 0) : placed.slot_rect(0, slot)).centre();
        const float half = of_rows ? size * 0.45F : sketch.width(run, size) / 2;
        const float from = of_rows ? placed.cells.top : placed.cells.left,
                    to = of_rows ? placed.cells.bottom : placed.cells.right;
        const float at = std::max(std::min(of_rows ? middle.y : middle.x, to - half), from + half);
        const float reach = half + size * (of_rows ? 0.05F : 0.15F);
        if (std::ranges::any_of(taken,
                                [&](const auto& span) { return at - reach < span.second && at + reach > span.first; }))
            return;
        taken.emplace_back(at - reach, at + reach);
        of_rows ? sketch.put(run, size, {placed.cells.left - size * 0.3F, at}, Align::Right)
                : sketch.put(run, size, {at, placed.cells.top - size * 0.65F}, Align::Centre);
    };
    constexpr std::size_t most_regions = 4;
    for (const Regions* regions : {&panel.selected, &panel.linked, &panel.outlined}) {
        for (const Region& region : regions->size() <= most_regions ? *regions : Regions()) {
            const Colour colour = regions == &panel.outlined ? sketch.theme.muted : sketch.theme.ink;
            offer(of_rows ? region.top : region.left, colour);
            offer((of_rows ? region.bottom : region.right) - 1, colour);
        }
    }
    offer(0, sketch.theme.muted);
    offer(axis.size() - 1, sketch.theme.muted);
    const float pitch = of_rows ? placed.cell_height() : placed.cell_width();
    const float needed =
        of_rows ? size * 1.25F : sketch.width(std::to_string(axis.size() - 1), Font::Text, size) + size * 0.3F;
    // Where every slot has no room, numbers that happen to fit would only be noise.
    for (u32 slot = 0; pitch >= needed && slot < axis.slots(); ++slot) offer(axis.first(slot), sketch.theme.muted);
}

/// One line round the regions together, without lines where two of them meet.
void draw_border(const Sketch& sketch, const PlacedArray& placed, const Regions& regions, Colour colour, float width) {
    constexpr std::size_t most_regions = 256;
    if (regions.size() > most_regions) return;
    const float side = std::min(placed.cell_width(), placed.cell_height());
    // A thinner line leaves room inside a small cell.
    const Rect first = regions.empty() ? Rect() : visible_rect(sketch, placed, regions[0]);
    const float room = std::min(first.width(), first.height());
    const float line = std::min(sketch.px(width), std::max(room / 5, sketch.px(1.25F)));
    if (regions.size() == 1 || side < sketch.px(4)) {
        for (const Region& region : regions)
            sketch.drawing.outline(visible_rect(sketch, placed, region), colour, std::min(side * 0.12F, sketch.px(4)),
                                   line);
        return;
    }
    std::set<std::pair<u32, u32>> slots;
    for (const Region& region : regions)
        for_each_slot(placed, region, [&slots](u32 row, u32 column) { slots.emplace(row, column); });
    for (const auto& [row, column] : slots) {
        const auto [left, top, right, bottom] = placed.slot_rect(row, column);
        const auto edge = [&](u32 next_row, u32 next_column, const Rect& rect) {
            if (!slots.contains({next_row, next_column})) sketch.fill(rect.inset(-line / 2), colour);
        };
        edge(row, column - 1, {left, top, left, bottom});
        edge(row, column + 1, {right, top, right, bottom});
        edge(row - 1, column, {left, top, right, top});
        edge(row + 1, column, {left, bottom, right, bottom});
    }
}

}  // namespace

Colour fill_of(Tone tone, u8 hue, const Theme& theme) {
    const Colour colour = theme.hues.at(hue);
    switch (tone) {
        case Tone::None: return picture::blend(theme.paper, theme.idle, 0.5F);
        case Tone::Pale: return picture::blend(theme.paper, colour, is_dark(theme) ? 0.3F : 0.38F);
        case Tone::Middle: return is_dark(theme) ? picture::blend(theme.paper, colour, 0.72F) : colour;
        case Tone::Strong: break;
    }
    return is_dark(theme) ? picture::blend(colour, white, 0.35F) : deepened(colour, 1.75F);
}

Colour line_of(u8 hue, const Theme& theme) {
    return is_dark(theme) ? theme.hues.at(hue) : picture::blend(deepened(theme.hues.at(hue), 2.6F), black, 0.22F);
}

Outline Panel::outline(const Style& style) const {
    Outline result = {shape};
    const auto keep = [&result](const Regions& regions) {
        for (const Region& region : regions) {
            result.kept_rows.insert(result.kept_rows.end(), {region.top, region.bottom - 1});
            result.kept_columns.insert(result.kept_columns.end(), {region.left, region.right - 1});
        }
    };
    for (const Layer& layer : layers) keep(layer.regions);
    keep(stepped);
    keep(selected);
    for (std::vector<u32>* kept : {&result.kept_rows, &result.kept_columns}) {
        std::ranges::sort(*kept);
        kept->erase(std::unique(kept->begin(), kept->end()), kept->end());
    }
    const float size = title_size(style);
    result.title_width = style.width(name, Font::CodeBold, size);
    if (!kind.empty()) result.title_width += size * 0.4F + style.width(kind, Font::Text, size);
    return result;
}

Rect visible_rect(const Style& style, const PlacedArray& placed, const Region& region) {
    const Rect rect = placed.rect_of(region);
    const float x = std::max(style.px(3) - rect.width(), 0.0F) / 2, y = std::max(style.px(3) - rect.height(), 0.0F) / 2;
    return {rect.left - x, rect.top - y, rect.right + x, rect.bottom + y};
}

Rect draw_title(const Sketch& sketch, const Panel& panel, const PlacedArray& placed) {
    const float size = title_size(sketch), gap = size * 0.4F;
    Point at = {placed.title.left, placed.title.centre().y};
    at.x += sketch.put({panel.name, Font::CodeBold, sketch.theme.ink}, size, at);
    const float named = at.x;
    const bool is_large = placed.rows.folds() || placed.columns.folds() || !has_shapes(sketch, placed);
    const std::string sizes = is_large || panel.shape.slices > 1 ? panel.sizes : "";
    for (const std::string& note : {panel.kind, panel.note.empty() ? sizes : panel.note}) {
        const Run run = sketch.muted(at.x > named && !note.empty() ? "· " + note : note);
        if (!note.empty() && at.x + gap + sketch.width(run, size) <= placed.title.right + 1)
            at.x += gap + sketch.put(run, size, {at.x + gap, at.y});
    }
    return {placed.title.left, at.y - size * 0.55F, at.x + gap / 3, at.y + size * 0.55F};
}

void draw_rulers(const Sketch& sketch, const Panel& panel, const PlacedArray& placed) {
    if (placed.row_ruler) draw_ruler(sketch, panel, placed, true);
    if (placed.column_ruler) draw_ruler(sketch, panel, placed, false);
}

PanelCells::PanelCells(const Style& style, const Panel& panel, const PlacedArray& placed)
    : panel_(panel), placed_(placed) {
    constexpr u64 most_coloured = 1 << 14;
    const u32 columns = placed.columns.slots();
    const u64 count = u64{placed.rows.slots()} * columns;
    if (!has_shapes(style, placed) && !(panel.by_value && count <= most_coloured)) return;
    slots_.resize(count);
    for (const Layer& layer : panel.layers) {
        for (const Region& region : layer.regions)
            for_each_slot(placed, region,
                          [&](u32 row, u32 column) { slots_[u64{row} * columns + column].layer = &layer; });
    }
    if (panel.values) read_values();
    if (placed.cell_height() < style.smallest_text * 1.15F) return;
    float widest = 0;
    for (const Slot& slot : slots_) widest = std::max(widest, style.measure(slot.value.label, Font::Text));
    if (widest == 0) return;
    const float comfortable =
        std::min({placed.cell_height() * 0.52F, placed.cell_width() * 0.76F / widest, style.text_size(22)});
    const float size = std::max(std::floor(comfortable), style.smallest_text);
    if (size * widest <= placed.cell_width() * 0.93F) label_size_ = size;
}

void PanelCells::read_values() {
    std::map<u64, Slot*> by_index;
    for (u32 slot = 0; slot < slots_.size(); ++slot) {
        const u32 row = slot / placed_.columns.slots(), column = slot % placed_.columns.slots();
        const auto index = panel_.shape.index_at({placed_.rows.first(row), placed_.columns.first(column)});
        if (index && placed_.rows.count(row) == 1 && placed_.columns.count(column) == 1)
            by_index[*index] = &slots_[slot];
    }
    const std::vector<u64> indices(std::views::keys(by_index).begin(), std::views::keys(by_index).end());
    std::vector<CellValue> values = panel_.values(indices);
    for (std::size_t i = 0; const auto& entry : by_index) entry.second->value = std::move(values[i++]);
}

Rect PanelCells::rect_of(std::size_t slot) const {
    return placed_.slot_rect(static_cast<u32>(slot / placed_.columns.slots()),
                             static_cast<u32>(slot % placed_.columns.slots()));
}

Colour PanelCells::ink_of(const Slot& slot, const Theme& theme) const {
    if (slot.value.fault.state() != picture::CellState::Empty) return look_of(slot.value.fault, theme).label;
    if (slot.value.colour.a != 0) return picture::ink_on(slot.value.colour);
    if (panel_.by_value || slot.layer->tone == Tone::None) return picture::blend(theme.muted, theme.paper, 0.2F);
    return slot.layer->tone == Tone::Pale ? theme.ink : ink_on_hue;
}

void PanelCells::draw(const Sketch& sketch) const {
    if (slots_.empty()) return draw_patches(sketch, panel_, placed_);
    const float side = std::min(placed_.cell_width(), placed_.cell_height());
    const bool shaped = has_shapes(sketch, placed_);
    const float margin = shaped ? std::max(std::round(side * 0.06F), 1.0F) / 2 : -0.25F;
    for (u32 number = 0; number < slots_.size(); ++number) {
        const Slot& slot = slots_[number];
        if (slot.layer == nullptr) continue;
        const Rect rect = rect_of(number).inset(margin);
        const Colour tone = fill_of(panel_.by_value ? Tone::None : slot.layer->tone, slot.layer->hue, sketch.theme);
        sketch.drawing.fill(rect, slot.value.colour.a != 0 ? slot.value.colour : tone, shaped ? side * 0.1F : 0);
        cell_marks(sketch.drawing, slot.value.fault, rect, sketch.theme);
        const bool rows = placed_.rows.count(number / placed_.columns.slots()) > 1;
        const bool columns = placed_.columns.count(number % placed_.columns.slots()) > 1;
        if (rows || columns) draw_dots(sketch, rect, rows, columns, ink_of(slot, sketch.theme));
    }
}

void PanelCells::draw_labels(const Sketch& sketch, float size) const {
    for (std::size_t number = 0; number < slots_.size(); ++number) {
        const Slot& slot = slots_[number];
        if (slot.layer == nullptr) continue;
        const Font font = slot.layer->tone == Tone::Strong ? Font::TextBold : Font::Text;
        sketch.put({slot.value.label, font, ink_of(slot, sketch.theme)}, size, rect_of(number).centre(), Align::Centre);
    }
}

void draw_outlines(const Sketch& sketch, const Panel& panel, const PlacedArray& placed) {
    const Colour line = line_of(panel.hue, sketch.theme), link = panel.by_value ? link_line_by_value : line;
    draw_border(sketch, placed, panel.outlined, panel.by_value ? block_line_by_value : line,
                panel.by_value ? 3 : 1.75F);
    if (panel.by_value) draw_border(sketch, placed, panel.linked, link, 2.25F);
    draw_border(sketch, placed, panel.stepped, sketch.theme.accent, 2.25F);
    draw_border(sketch, placed, panel.selected, sketch.theme.ink, 2.25F);
    // A speck needs a ring to be found.
    if (std::min(placed.cell_width(), placed.cell_height()) >= sketch.px(4)) return;
    for (const Regions* regions : {&panel.linked, &panel.selected}) {
        if (regions->size() != 1) continue;
        const Rect rect = placed.rect_of(regions->front());
        const Colour colour = regions == &panel.selected ? sketch.theme.ink : link;
        if (std::max(rect.width(), rect.height()) < sketch.px(6))
            sketch.outline(around(rect.centre(), sketch.px(7)), colour, 7, 1.5F);
    }
}

}  // namespace gridlens::views::arrays
