#include "app/picture/value_field.h"

#include <cmath>

#include "app/picture/cell_rule.h"
#include "app/picture/element_values.h"
#include "app/picture/recent.h"
#include "app/picture/typeset.h"
#include "app/picture/value_colours.h"

namespace gridlens::picture {
namespace {

constexpr float finest_pixel = 1;  ///< smaller cells merge
constexpr Colour border_colour = rgb(0xffd23f), border_shadow = {0, 0, 0, 110};
constexpr u32 many_blocks = no_block - 1;

/// A straight run of the edges between crossings of bands.
struct Edge {
    bool is_upright = false;
    u32 band = 0;            ///< the column or the row that it comes before; may be one past the last
    u32 first = 0, end = 0;  ///< the rows or the columns that it runs along
};

/// What is known of each crossing of bands, row by row. It does not depend on the bands' pixels.
struct Samples {
    std::vector<Colour> colours;
    std::vector<CellCode> shapes;  ///< Empty where the colour is that of a value
    std::vector<Edge> borders;
    float bordered = 0;                             ///< the share of the crossings that are inside borders
    std::map<CellState, std::vector<Edge>> faults;  ///< the outlines of each state
};

/// Runs of the edges for which `divides(before, after)` holds. Beyond the bands, every item is `outside`.
template <class Item, class Divides>
std::vector<Edge> edges_of(const std::vector<Item>& items, const Bands& bands, Item outside, const Divides& divides) {
    const auto width = static_cast<u32>(bands.columns.size()), height = static_cast<u32>(bands.rows.size());
    std::vector<Edge> edges;
    for (const bool upright : {true, false}) {
        const u32 count = upright ? width : height, length = upright ? height : width;
        const auto at = [&](u32 band, u32 along) {
            return band >= count ? outside : items[upright ? u64{along} * width + band : u64{band} * width + along];
        };
        const std::vector<Band>& beside = upright ? bands.rows : bands.columns;
        for (u32 band = 0; band <= count; ++band) {
            for (u32 along = 0, end = ~0U; along < length; ++along) {
                if (!divides(at(band - 1, along), at(band, along))) continue;
                if (end != along || beside[along - 1].index + 1 != beside[along].index)
                    edges.push_back({upright, band, along});
                edges.back().end = end = along + 1;
            }
        }
    }
    return edges;
}

/// The first cell at each crossing, where that is inside the buffer.
struct CellsInView {
    std::vector<u64> indices;  ///< rising
    std::vector<u32> crossings;
};

CellsInView cells_in_view(const Sheet& sheet, const Bands& bands) {
    std::vector<std::pair<u64, u32>> cells;
    for (u32 crossing = 0; const Band& row : bands.rows) {
        for (const Band& column : bands.columns) {
            const auto id = sheet.lattice.id_at({column.index * bands.merge, row.index * bands.merge});
            if (id && *id - sheet.lead < sheet.count) cells.emplace_back(*id - sheet.lead, crossing);
            ++crossing;
        }
    }
    if (!std::ranges::is_sorted(cells)) std::ranges::sort(cells);
    CellsInView result;
    for (const auto& [index, crossing] : cells) {
        result.indices.push_back(index);
        result.crossings.push_back(crossing);
    }
    return result;
}

/// Of every element of these cells of the buffer.
ElementValues values_in_cells(const Sheet& sheet, const run::Frame& frame, std::span<const u64> cells) {
    std::vector<u64> indices(cells.size() * sheet.channels);
    for (std::size_t at = 0; at < indices.size(); ++at)
        indices[at] = cells[at / sheet.channels] * sheet.channels + at % sheet.channels;
    return values_at(frame, *sheet.buffer, indices);
}

bool has_faults(const Sheet& sheet) { return sheet.unwritten || sheet.fault_flags != 0 || !sheet.outside->empty(); }

Samples samples_of(const Sheet& sheet, const Bands& bands, const run::Frame& frame, const Theme& theme) {
    const auto [indices, crossings] = cells_in_view(sheet, bands);
    const ElementValues values = values_in_cells(sheet, frame, indices);
    const auto cells = gather<ElementCell>(*sheet.cells, indices);
    const ValueScale scale = value_scale(frame, *sheet.buffer, sheet.channels > 1);

    // Only a fault is worth a look at every cell.
    std::vector<CellCode> codes = has_faults(sheet) ? resolve(sheet, bands) : resolve_patches(sheet, bands);
    Samples samples = {std::vector<Colour>(codes.size()), std::vector<CellCode>(codes.size())};
    std::vector<u32> blocks(codes.size(), no_block);
    CellRule rule(sheet);
    const u64 cell_bytes = u64{values.element_bytes} * sheet.channels;
    for (std::size_t at = 0; at < indices.size(); ++at) {
        const u32 crossing = crossings[at];
        const CellCode code = codes[crossing] = merged(codes[crossing], rule.of(cells[at]).now(sheet));
        if (cells[at].touched() && code.state() >= CellState::Read) {
            blocks[crossing] = has_several_owners(cells[at], scene::Colouring::Block)
                                   ? many_blocks
                                   : static_cast<u32>(cells[at].owner() / sheet.shape.block.count());
        }
        const auto set = values.is_set.begin() + static_cast<i64>(at * sheet.channels);
        if (code.state() > CellState::Unwritten) continue;
        if (std::count(set, set + sheet.channels, true) > 0) {
            samples.colours[crossing] = scale.colour(std::span(values.bytes).subspan(at * cell_bytes, cell_bytes));
        } else if (code.state() != CellState::Unwritten) {
            codes[crossing] = CellCode(CellState::Pending);
        }
    }
    std::vector<CellState> states(codes.size());
    for (std::size_t at = 0; at < codes.size(); ++at) {
        const CellState state = states[at] = codes[at].state();
        if (state >= CellState::Unwritten) samples.faults[state];
        if (state == CellState::Empty || samples.colours[at].a != 0) continue;
        const CellLook look = look_of(samples.shapes[at] = codes[at], theme);
        samples.colours[at] = state == CellState::Pending ? look.plain : look.fill;
    }
    for (auto& [state, edges] : samples.faults) {
        edges = edges_of(states, bands, CellState::Empty,
                         [own = state](CellState one, CellState other) { return (one == own) != (other == own); });
    }
    const auto in_one_block = std::ranges::count_if(blocks, [](u32 block) { return block < many_blocks; });
    samples.bordered = static_cast<float>(in_one_block) / static_cast<float>(blocks.size());
    // The edge of the view is no border, and nor is the edge of what several blocks share.
    samples.borders = edges_of(blocks, bands, many_blocks, [](u32 one, u32 other) {
        return one != other && one != many_blocks && other != many_blocks;
    });
    return samples;
}

Bands finest_bands(const Pane& pane) {
    return pane.lens.placed ? *pane.lens.placed : bands_of(pane.lens, pane.sheet->lattice, finest_pixel);
}

std::shared_ptr<const Samples> recent_samples(const Sheet& sheet, const Bands& bands, const run::Frame& frame,
                                              const Theme& theme) {
    using Key = std::tuple<Identity, Identity, std::size_t, Lattice, std::vector<u64>, Theme>;
    thread_local Recent<Key, std::shared_ptr<const Samples>, 12> recent;
    std::vector<u64> in_view = {sheet.lead, sheet.channels, bands.merge, bands.columns.size()};
    for (const auto* axis : {&bands.columns, &bands.rows})
        std::ranges::transform(*axis, std::back_inserter(in_view), &Band::index);
    return recent.get({{frame.outcome}, {frame.stop}, *sheet.buffer, sheet.lattice, in_view, theme},
                      [&] { return std::make_shared<const Samples>(samples_of(sheet, bands, frame, theme)); });
}

/// A photograph has no gaps between its pixels.
void close_gutters(std::vector<Band>& bands, const Axis& axis, u64 merge) {
    for (std::size_t at = 1; at < bands.size(); ++at) {
        if (bands[at].index * merge % axis.stride() != 0) bands[at - 1].to = bands[at].from;
    }
}

Rect rect_at(const Bands& bands, std::size_t crossing) {
    const Band &column = bands.columns[crossing % bands.columns.size()],
               &row = bands.rows[crossing / bands.columns.size()];
    return {column.from, row.from, column.to, row.to};
}

Rect rect_along(const Edge& edge, const Bands& bands, float line) {
    const std::vector<Band>&crossed = edge.is_upright ? bands.columns : bands.rows,
          &beside = edge.is_upright ? bands.rows : bands.columns;
    const float before = edge.band > 0 ? crossed[edge.band - 1].to : crossed[0].from;
    const float after = edge.band < crossed.size() ? crossed[edge.band].from : before;
    const float near = std::round((before + after - line) / 2), overhang = std::floor(line / 2);
    const float from = beside[edge.first].from - overhang, to = beside[edge.end - 1].to + overhang;
    return edge.is_upright ? Rect{near, from, near + line, to} : Rect{from, near, to, near + line};
}

Rect rect_round(const Bands& bands) {
    return {bands.columns.front().from, bands.rows.front().from, bands.columns.back().to, bands.rows.back().to};
}

/// About how many pixels apart the borders are. None if there are none, or so many that they would hide the picture.
std::optional<float> border_spacing(const Samples& samples, const Bands& bands) {
    constexpr std::size_t most_borders = 5000;
    constexpr float closest = 7;
    if (samples.borders.empty() || samples.borders.size() > most_borders) return std::nullopt;
    float length = 0;
    for (const Edge& edge : samples.borders) {
        const Rect rect = rect_along(edge, bands, 0);
        length += rect.width() + rect.height();
    }
    const Rect area = rect_round(bands);
    const float spacing = 2 * area.width() * area.height() * samples.bordered / length;
    return spacing >= closest ? std::optional(spacing) : std::nullopt;
}

void draw_borders(Drawing& drawing, const Samples& samples, const Bands& bands, const Style& style) {
    constexpr float spacing_in_lines = 24;
    const std::optional<float> spacing = border_spacing(samples, bands);
    if (!spacing) return;
    const float room = std::floor(*spacing / spacing_in_lines);
    const float line = std::max(std::min(room, std::round(style.px(1.5F))), 1.0F);
    // The shadow keeps a border in view on a pale picture.
    for (const Edge& edge : room >= 1 ? samples.borders : std::span<const Edge>())
        drawing.fill(rect_along(edge, bands, line + 2), border_shadow);
    Colour colour = border_colour;
    if (room < 1) colour.a = 110;  // close borders would tint the picture
    for (const Edge& edge : samples.borders) drawing.fill(rect_along(edge, bands, line), colour);
}

/// A pixel has a line for each of its numbers. False if the cells are too small, and then nothing is drawn.
bool draw_value_labels(Drawing& drawing, const Pane& pane, const ColourField& field, const Samples& samples,
                       const run::Frame& frame, const Style& style) {
    const Sheet& sheet = *pane.sheet;
    const auto cell = static_cast<float>(pane.lens.scale);
    const ValueType& type = frame.outcome->job().buffers[*sheet.buffer].type;
    const std::size_t lines = sheet.channels * type.scalars.size();
    const float tallest = cell / (1.15F * static_cast<float>(lines) + 0.25F);
    const bool in_strip = pane.folding && pane.folding->in_strip && lines == 1;
    if (frame.view.hidden || (!in_strip && tallest < style.smallest_text)) return false;
    const auto [indices, crossings] = cells_in_view(sheet, field.bands);
    const ElementValues values = values_in_cells(sheet, frame, indices);
    std::vector<std::string> labels;
    float widest = 0.01F;
    for (std::size_t at = 0; at < values.is_set.size(); ++at) {
        for (const Scalar& scalar : type.scalars) {
            labels.push_back(values.is_set[at] ? short_value({.scalars = {scalar}}, values[at]) : "?");
            widest = std::max(widest, style.measure(labels.back(), Font::Text));
        }
    }
    const float comfortable = std::min({cell * 0.44F, tallest, cell * 0.76F / widest, style.text_size(26)});
    const float size = in_strip ? pane.folding->label_size : std::max(std::floor(comfortable), style.smallest_text);
    if (in_strip ? size == 0 : size * widest > cell * 0.94F) return false;
    for (std::size_t at = 0; at < labels.size(); ++at) {
        const u32 crossing = crossings[at / lines];
        const Point middle = rect_at(field.bands, crossing).centre();
        const float y = middle.y + (static_cast<float>(at % lines) - static_cast<float>(lines - 1) / 2) * size * 1.15F;
        const Rect ink = {middle.x - size * widest / 2, y - size / 2, middle.x + size * widest / 2, y + size / 2};
        // Half a number would be another number.
        if (!in_strip && ink.clipped(field.rect) != ink) continue;
        put(drawing, style, {labels[at], Font::Text, ink_on(samples.colours[crossing])}, size, {middle.x, y},
            Align::Centre);
    }
    return true;
}

}  // namespace

bool draw_value_field(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style) {
    const Sheet& sheet = *pane.sheet;
    const Lens& lens = pane.lens;
    constexpr std::size_t most_fault_edges = 20'000;
    Bands bands = finest_bands(pane);
    if (bands.columns.empty() || bands.rows.empty()) return false;
    const std::shared_ptr<const Samples> samples = recent_samples(sheet, bands, frame, style.theme);
    const auto cell = static_cast<float>(lens.scale);
    const Bands apart = bands;
    const bool is_seamless = cell < style.smallest_text * 2 && !lens.placed;
    if (is_seamless) {
        close_gutters(bands.columns, sheet.lattice.x, bands.merge);
        close_gutters(bands.rows, sheet.lattice.y, bands.merge);
    }
    const Rect area = lens.viewport.clipped(rect_round(bands));
    const ColourField field = {area, std::move(bands), {samples, &samples->colours}};
    drawing.emplace_back(Clip{lens.viewport});
    drawing.emplace_back(field);
    const bool has_shapes = cell >= 2 * smallest_shape;
    for (std::size_t at = 0; has_shapes && at < samples->shapes.size(); ++at)
        cell_marks(drawing, samples->shapes[at], rect_at(apart, at), style.theme);
    if (!lens.placed) drawing.outline(area, style.theme.frame, 0, 1);
    if (!lens.placed) draw_borders(drawing, *samples, field.bands, style);  // a strip has gaps between its blocks
    for (const auto& [state, edges] : samples->faults) {
        const Colour colour = look_of(CellCode(state), style.theme).plain;
        for (const Edge& edge : edges.size() <= most_fault_edges ? edges : std::span<const Edge>())
            drawing.fill(rect_along(edge, field.bands, std::round(style.px(2))), colour);
    }
    drawing.emplace_back(Unclip{});
    return field.bands.merge == 1 && draw_value_labels(drawing, pane, field, *samples, frame, style);
}

Rect draw_value_field(Drawing& drawing, std::size_t buffer, const Rect& area, const run::Frame& frame,
                      const Style& style) {
    const MemoryExtent extent = {memory_extent(frame, buffer).shape};
    const auto scale_of = [&](Wrapping wrapping) { return fit_scale(memory_lattice(extent, wrapping).lattice, area); };
    const Wrapping wrapping = extent.shape.size() == 1 ? Wrapping{static_cast<u32>(extent.count())}
                                                       : std::ranges::max(memory_wrappings(extent), {}, scale_of);
    const MemoryLattice lattice = memory_lattice(extent, wrapping);
    const Lens lens = lens_of(lattice.lattice, area, std::nullopt, std::max(area.width(), area.height()));
    draw_value_field(drawing, {.sheet = std::make_shared<Sheet>(memory_sheet(frame, buffer, lattice)), .lens = lens},
                     frame, style);
    return lens.sheet_rect(lattice.lattice);
}

bool shows_borders(const Pane& pane, const run::Frame& frame, const Style& style) {
    const Bands bands = finest_bands(pane);
    if (pane.lens.placed || bands.columns.empty() || bands.rows.empty()) return false;
    return border_spacing(*recent_samples(*pane.sheet, bands, frame, style.theme), bands).has_value();
}

void border_marks(Drawing& drawing, const Rect& swatch, const Style& style) {
    const float line = std::round(style.px(1.5F));
    drawing.fill(swatch, rgb(0x70757f));
    drawing.outline(swatch.inset(swatch.width() / 5), border_colour, 0, line);
}

}  // namespace gridlens::picture
