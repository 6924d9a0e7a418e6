#include "app/figure/paint_list.h"

#include <map>

namespace gridlens::figure {
namespace {

using namespace picture;

/// The mark is a Box or a Path.
Batch batch_of(const Mark& mark, const Theme& theme, PaintOptions options) {
    const auto fill = [&](Colour colour) { return options.transparent && colour == theme.paper ? Colour{} : colour; };
    if (const auto* box = std::get_if<Box>(&mark))
        return {{box->rect}, {}, fill(box->fill), box->stroke, box->radius, box->line};
    const Path& path = std::get<Path>(mark);
    return {.lines = {path.points}, .fill = fill(path.fill), .stroke = path.stroke, .line = path.line};
}

void add(PaintList& list, Batch batch) {
    if (batch.fill.a != 0 || batch.stroke.a != 0) list.emplace_back(std::move(batch));
}

/// Cells have thousands of copies, so each is given short numbers, and round joins in place of curves.
void economize(Batch& batch) {
    constexpr float unnoticed_radius = 2;
    const auto shortened = [](float number) { return std::round(number * 4) / 4; };
    if (!batch.rects.empty() && batch.stroke.a == 0) {
        const Rect rect = batch.rects[0];
        const float radius =
            std::min(std::round(batch.radius), std::floor(std::min(rect.width(), rect.height()) / 2 - 0.5F));
        if (radius >= 1) batch = {{rect.inset(radius)}, {}, batch.fill, batch.fill, 0, 2 * radius};
    } else if (batch.radius < unnoticed_radius) {
        batch.radius = 0;
    }
    for (Rect& r : batch.rects) r = {shortened(r.left), shortened(r.top), shortened(r.right), shortened(r.bottom)};
    for (auto& line : batch.lines) {
        for (Point& point : line) point = {shortened(point.x), shortened(point.y)};
    }
}

Batch repeated(const Batch& one, const std::vector<Point>& corners) {
    Batch all = {{}, {}, one.fill, one.stroke, one.radius, one.line, one.crisp};
    for (const auto [x, y] : corners) {
        for (const Rect& r : one.rects) all.rects.push_back({r.left + x, r.top + y, r.right + x, r.bottom + y});
        for (const auto& line : one.lines) {
            for (Point& point : all.lines.emplace_back(line)) point = {point.x + x, point.y + y};
        }
    }
    return all;
}

void add_shaped(PaintList& list, const Bands& bands, const std::vector<CellCode>& codes, const Theme& theme,
                PaintOptions options) {
    constexpr std::size_t many_cells = 1000;
    std::map<std::tuple<u8, float, float>, std::vector<Point>> alike;
    auto next = codes.begin();
    for (const Band& row : bands.rows) {
        for (const Band& column : bands.columns) {
            alike[{next++->bits, column.to - column.from, row.to - row.from}].push_back({column.from, row.from});
        }
    }
    for (const auto& [key, corners] : alike) {
        const auto [bits, width, height] = key;
        Drawing marks;
        cell_marks(marks, CellCode::of_bits(bits), {0, 0, width, height}, theme);
        for (const Mark& mark : marks) {
            Batch one = batch_of(mark, theme, options);
            if (options.vector && codes.size() > many_cells) economize(one);
            add(list, repeated(one, corners));
        }
    }
}

bool joins_previous(const std::vector<Band>& bands, std::size_t at) {
    return at > 0 && at < bands.size() && bands[at - 1].to == bands[at].from;
}

/// The cells of one code as few rectangles: runs along a row, which grow downwards while they repeat.
/// The rectangles also reach under each neighbour that is painted later, or smoothing would leave a seam between the
/// two.
std::vector<Rect> patches_of(const Bands& bands, const std::vector<CellCode>& codes, u8 bits) {
    const std::size_t width = bands.columns.size();
    const auto covers = [&](std::size_t x, std::size_t y) {
        const std::size_t at = y * width + x;
        if (codes[at].bits <= bits) return codes[at].bits == bits;
        return (joins_previous(bands.columns, x) && codes[at - 1].bits == bits) ||
               (joins_previous(bands.columns, x + 1) && codes[at + 1].bits == bits) ||
               (joins_previous(bands.rows, y) && codes[at - width].bits == bits) ||
               (joins_previous(bands.rows, y + 1) && codes[at + width].bits == bits);
    };
    std::vector<Rect> rects;
    std::vector<std::optional<std::size_t>> above(width);  // by the column where it starts
    for (std::size_t y = 0; y < bands.rows.size(); ++y) {
        for (std::size_t x = 0; x < width; ++x) {
            if (!covers(x, y)) continue;
            const std::size_t first = x;
            while (joins_previous(bands.columns, x + 1) && covers(x + 1, y)) ++x;
            const Rect run = {bands.columns[first].from, bands.rows[y].from, bands.columns[x].to, bands.rows[y].to};
            std::optional<std::size_t>& last = above[first];
            if (last && rects[*last].right == run.right && rects[*last].bottom == run.top) {
                rects[*last].bottom = run.bottom;
            } else {
                last = rects.size();
                rects.push_back(run);
            }
        }
    }
    return rects;
}

/// Whether each cell has a gap after it.
bool stand_apart(const std::vector<Band>& bands) {
    return std::ranges::adjacent_find(bands, [](const Band& a, const Band& b) { return a.to == b.from; }) ==
           bands.end();
}

/// The worst state is painted last. In a small raster, moving edges to whole pixels closes some gaps and not others, so
/// that is done only where a lone cell that matters could otherwise fade away.
void add_plain(PaintList& list, const Bands& bands, const std::vector<CellCode>& codes, const Theme& theme) {
    const bool may_be_tiny = bands.merge > 1 || !stand_apart(bands.columns) || !stand_apart(bands.rows);
    std::array<std::optional<CellCode>, 256> present;
    for (const CellCode code : codes) present.at(code.bits) = code;
    for (const auto& code : present) {
        if (!code || code->state() == CellState::Empty) continue;
        list.emplace_back(Batch{.rects = patches_of(bands, codes, code->bits),
                                .fill = look_of(*code, theme).plain,
                                .crisp = may_be_tiny && code->state() >= CellState::Masked});
    }
}

/// All cells of a field have shapes or none has, though rounding makes some a pixel larger than others.
bool holds_shapes(const std::vector<Band>& bands) {
    return std::ranges::all_of(bands, [](const Band& band) { return band.to - band.from >= smallest_shape; });
}

void add_field(PaintList& list, const CellField& field, const Theme& theme, PaintOptions options) {
    const Bands& bands = field.bands;
    if (bands.rows.empty() || bands.columns.empty()) return;
    const std::vector<CellCode> codes = resolve(*field.sheet, bands);
    list.emplace_back(Clip{field.viewport});
    if (!options.plain && holds_shapes(bands.columns) && holds_shapes(bands.rows)) {
        add_shaped(list, bands, codes, theme, options);
    } else {
        add_plain(list, bands, codes, theme);
    }
    list.emplace_back(Unclip{});
}

}  // namespace

PaintList paint_list_of(const Drawing& drawing, const Theme& theme, PaintOptions options) {
    PaintList list;
    for (const Mark& mark : drawing) {
        if (const auto* field = std::get_if<CellField>(&mark)) {
            add_field(list, *field, theme, options);
        } else if (const auto* colours = std::get_if<ColourField>(&mark)) {
            list.emplace_back(*colours);
        } else if (const auto* text = std::get_if<Text>(&mark)) {
            list.emplace_back(*text);
        } else if (const auto* clip = std::get_if<Clip>(&mark)) {
            list.emplace_back(*clip);
        } else if (std::holds_alternative<Unclip>(mark)) {
            list.emplace_back(Unclip{});
        } else {
            add(list, batch_of(mark, theme, options));
        }
    }
    return list;
}

u64 point_count(const PaintList& list) {
    u64 count = 0;
    for (const PaintItem& layer : list) {
        const auto* batch = std::get_if<Batch>(&layer);
        if (batch == nullptr) continue;
        count += batch->rects.size() * (batch->radius > 0 ? 18 : 5);
        for (const auto& line : batch->lines) count += line.size();
    }
    return count;
}

}  // namespace gridlens::figure
