#include "app/picture/fold_marks.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "app/picture/cell_rule.h"
#include "app/picture/rulers.h"
#include "app/picture/typeset.h"
#include "gpu/base/text.h"

namespace gridlens::picture {
namespace {

/// Bands that follow each other in a list.
struct BandGroup {
    u64 first = 0, last = 0;  ///< slots
    float from = 0, to = 0;

    float middle() const { return (from + to) / 2; }
};

/// `joins` is given the slots of two neighbours in the list.
std::vector<BandGroup> groups_of(const std::vector<Band>& bands, const std::function<bool(u64, u64)>& joins) {
    std::vector<BandGroup> groups;
    for (const Band& band : bands) {
        if (groups.empty() || !joins(groups.back().last, band.index)) groups.push_back({band.index, 0, band.from});
        std::tie(groups.back().last, groups.back().to) = std::pair(band.index, band.to);
    }
    return groups;
}

/// A number along an edge. The most important ones get the room.
struct EdgeLabel {
    std::string text;
    float middle = 0;
    int importance = 0;
};

std::vector<Run> map_words(const FoldableSheet& sheet, const run::Frame& frame, const Style& style) {
    const run::Outcome& outcome = *frame.outcome;
    if (frame.view.hidden) return {style.muted(sheet.buffer ? "The whole array" : "The whole grid")};
    const ThreadCounts& threads = outcome.summary().threads;
    std::vector<Run> lines = {style.plain(sheet.buffer ? grouped(sheet.extent.count()) + " elements"
                                                       : grouped(threads.launched) + " threads")};
    const auto add = [&](u64 count, std::string_view words, Colour colour) {
        if (count > 0) lines.push_back({fmt::format("{} {}", grouped(count), words), Font::Text, colour});
    };
    if (!sheet.buffer) {
        add(threads.out_of_bounds, "out of bounds", style.theme.bad);
        add(threads.masked, "masked", style.theme.muted);
        return lines;
    }
    add(outcome.summary().buffers[*sheet.buffer].outside.size(), "out of bounds", style.theme.bad);
    for (const findings::Finding& finding : outcome.verdict.findings) {
        if (finding.launch != outcome.setup.launch || finding.buffer != sheet.buffer) continue;
        const auto fault = std::ranges::find(element_faults, finding.kind, &ElementFault::kind);
        if (fault != element_faults.end()) add(finding.elements, fault->legend, style.theme.bad);
        if (finding.kind == FindingKind::Unwritten) add(finding.elements, "never written", style.theme.warning);
    }
    return lines;
}

class FoldPainter {
public:
    FoldPainter(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style)
        : drawing_(drawing), pane_(pane), frame_(frame), style_(style) {}

    void draw_dots() const {
        const auto pieces = [&](int axis) {
            return groups_of(bands(axis), [&](u64 a, u64 b) { return a + 1 == b && same_tile(axis, a, b); });
        };
        for (const int axis : {0, 1}) {
            const std::vector<Band>& along = bands(axis);
            for (std::size_t i = 1; i < along.size(); ++i) {
                const u64 before = along[i - 1].index, after = along[i].index;
                const bool new_slice = axis == 0 && slice_of(before) != slice_of(after);
                if (new_slice ? slice_of(after) == slice_of(before) + 1 : after == before + 1) continue;
                const float room = along[i].from - along[i - 1].to, at = along[i].from - room / 2;
                const auto across = new_slice ? groups_of(bands(1), [](u64, u64) { return true; })
                                    : same_tile(axis, before, after) ? pieces(1 - axis)
                                                                     : tiles(1 - axis);
                const Colour colour =
                    same_tile(axis, before, after) && !folding_.in_strip ? style_.theme.frame : style_.theme.muted;
                for (const BandGroup& group : across) {
                    if (!is_past_the_end(axis == 0 ? Slot{after, group.first} : Slot{group.first, before}))
                        dots(axis == 0 ? Point{at, group.middle()} : Point{group.middle(), at}, axis, room, colour);
                }
            }
        }
    }

    void outline_blocks() const {
        const float margin =
            folding_.in_strip ? std::min(style_.px(3), cell_ / 5) : std::min(style_.px(3), cell_ * 0.15F);
        const float line = std::max(1.0F, std::floor(style_.scale)), half = std::fmod(line, 2.0F) / 2;
        for (const BandGroup& row : tiles(1)) {
            for (const BandGroup& column : tiles(0)) {
                const Rect rect = Rect{column.from, row.from, column.to, row.to}.inset(-std::round(margin) - half);
                drawing_.outline(rect, style_.theme.frame, std::min(cell_ / 4, style_.px(6)), line);
            }
        }
        const std::vector<Band>& columns = bands(0);
        for (std::size_t i = 1; i < columns.size() && axes_[1].cells == 1; ++i) {
            const u64 thread = position_of(0, columns[i].index) % axes_[0].tile;
            if (thread == 0 || thread % warp_size != 0 || columns[i].index != columns[i - 1].index + 1) continue;
            const float x = (columns[i - 1].to + columns[i].from) / 2;
            drawing_.line({{x, cells_.top - margin}, {x, cells_.bottom + margin}}, style_.theme.frame, 2 * line);
        }
    }

    void number_blocks() const {
        const bool is_row = frame_.outcome->launch_text().dimensions == 1;
        for (const int axis : {0, 1}) {
            if (axis == 1 && is_row) return;
            const std::vector<BandGroup> blocks = tiles(axis);
            const auto number = [&](const BandGroup& block) {
                return std::to_string(position_of(axis, block.first) / axes_.at(axis).tile);
            };
            const auto fits = [&](const std::string& prefix) {
                return std::ranges::all_of(blocks, [&](const BandGroup& block) {
                    return width(prefix + number(block)) <= block.to - block.from + size_ * 0.2F;
                });
            };
            const std::vector<std::string> prefixes =
                is_row ? std::vector<std::string>{"block "} : std::vector<std::string>{"blockIdx.x = ", "x = "};
            const auto found = std::ranges::find_if(prefixes, fits);
            const std::string prefix = axis == 1 ? "y = " : found != prefixes.end() ? *found : "";
            std::vector<EdgeLabel> labels;
            for (const BandGroup& block : blocks) {
                const bool is_end = &block == &blocks.front() || &block == &blocks.back();
                const bool bare = axis == 1 && axes_[2].cells > 1;
                const bool says_block = is_row && prefix.empty() && labels.empty();
                labels.push_back({(bare         ? ""
                                   : says_block ? "block "
                                                : prefix) +
                                      number(block),
                                  block.middle(), is_end ? 1 : 0});
            }
            put_edge(labels, axis, axis == 0 ? above_ : left_);
        }
    }

    /// Below the blocks and to their right.
    void number_threads() const {
        number_cells(0, cells_.bottom + size_ * 0.7F + style_.px(3));
        if (axes_[1].cells > 1) number_cells(1, cells_.right + size_ * 0.5F);
    }

    /// Numbers the elements, or the threads within their blocks. The cells at a change come first, then the ends, and
    /// then those that start a tile or a piece.
    void number_cells(int axis, float at) const {
        const std::vector<Band>& along = bands(axis);
        const AxisSurvey& survey = axes_.at(axis);
        std::vector<EdgeLabel> labels;
        for (std::size_t i = 0; i < along.size(); ++i) {
            const u64 position = position_of(axis, along[i].index), hash = survey.hash_at(position);
            const bool starts_run = position > 0 && survey.hash_at(position - 1) != hash;
            const bool ends_run = position + 1 < survey.cells && survey.hash_at(position + 1) != hash;
            const bool after_fold = i > 0 && along[i - 1].index + 1 != along[i].index;
            const i64 index =
                static_cast<i64>(source_.buffer ? position : position % survey.tile) - source_.leads.at(axis);
            const int importance = starts_run && index != 1                     ? 5
                                   : index == 0 || position + 1 == survey.cells ? 4
                                   : ends_run                                   ? 3
                                   : position % survey.tile == 0                ? 2
                                   : after_fold || width("000") < cell_         ? 1
                                                                                : -1;
            const std::string_view prefix = i > 0 || source_.extent.shape.size() != 2 || axis == 0 ? "" : "row ";
            if (importance >= 0)
                labels.push_back({fmt::format("{}{}", prefix, index), (along[i].from + along[i].to) / 2, importance});
        }
        put_edge(labels, axis, at);
    }

    void title_slices() const {
        if (axes_[2].cells == 1) return;
        const std::vector<u64>& shape = source_.extent.shape;
        std::vector<EdgeLabel> labels;
        for (const BandGroup& slice : groups_of(bands(0), [&](u64 a, u64 b) { return slice_of(a) == slice_of(b); })) {
            const u64 z = slice_of(slice.first) - source_.leads[2];  // wraps before the buffer
            std::string text = fmt::format("blockIdx.z = {}, threadIdx.z = {}", z / axes_[2].tile, z % axes_[2].tile);
            if (width(text) > slice.to - slice.from) text = fmt::format("slice {}", z);
            if (source_.buffer) {
                const auto outer = std::span(shape).first(shape.size() - 2);
                text = z < saturating_product(outer) ? name() + subscripts_text(z, outer) : "outside";
            }
            labels.push_back({text, slice.middle()});
        }
        put_edge(labels, 0, above_ - ruler_height(style_));
    }

    void draw_rulers() const {
        // In a strip, the numbers of one row would give away the answer to a question about another.
        const bool is_secret =
            folding_.in_strip && frame_.view.hidden &&
            (source_.buffer ? frame_.selection.thread.has_value() : frame_.selection.element.has_value());
        if (!source_.buffer) {
            if (!is_secret) number_blocks();
            if (folding_.numbers_threads) number_threads();
        } else if (folding_.in_strip) {
            const float size = strip_name_size(style_), right = std::min(cells_.left, folding_.left) - size * 0.6F;
            Run run = {name(), Font::CodeBold, style_.theme.ink};
            run.text = shortened(style_, run, size, right - pane_.area.left);
            put(drawing_, style_, run, size, {right, cells_.centre().y}, Align::Right);
            if (!folding_.ruler.empty() && !is_secret) number_cells(0, folding_.ruler.centre().y);
        } else {
            number_cells(0, above_);
            if (source_.extent.shape.size() > 1) number_cells(1, left_);
        }
        title_slices();
    }

    /// The map stands above its words in a tall area, and to their left in a wide one.
    void draw_map() const {
        Rect area = folding_.map;
        if (area.empty()) return;
        const float size = style_.text_size(13.5F), line = size * 1.35F,
                    words = map_words_width(source_, frame_, style_);
        if (words > area.width() + 1) return;
        const bool wide = area.width() > words * 1.3F && area.width() > area.height() * 1.5F;
        std::vector<Run> lines = map_words(source_, frame_, style_);
        const float room = wide ? area.height() + 1 : area.height() * 0.6F;
        lines.resize(std::clamp<std::size_t>(static_cast<std::size_t>(room / line), 1, lines.size()));
        const float text_height = static_cast<float>(lines.size()) * line, gap = size * 0.7F, edge = style_.px(5);
        const float most_width = area.width() - (wide ? words + gap : 0) - 2 * edge;
        const float most_height = area.height() - (wide ? 0 : text_height) - 2 * edge;
        // A long, thin sheet is drawn thicker than it is.
        const float aspect = static_cast<float>(axes_[0].cells) / static_cast<float>(axes_[1].cells);
        const float thinnest = std::min({style_.px(18), most_height, most_width});
        const float map_width =
            axes_[1].cells == 1 ? most_width : std::max(std::min(most_width, most_height * aspect), thinnest);
        const float map_height =
            axes_[1].cells == 1 ? thinnest : std::max(std::min(most_height, map_width / aspect), thinnest);
        if (thinnest < 4) return;
        const Point middle = area.centre();
        const Point corner = {std::round(middle.x - (map_width + (wide ? gap + words : 0)) / 2),
                              std::round(middle.y - (map_height + (wide ? 0 : edge + text_height)) / 2)};
        const Rect map = {corner.x, corner.y, corner.x + std::round(map_width), corner.y + std::round(map_height)};
        draw_sheet_map(map);
        float y = (wide ? middle.y - text_height / 2 : map.bottom + edge) + line / 2;
        for (const Run& run : lines) {
            put(drawing_, style_, run, size, {wide ? map.right + gap : middle.x, y},
                wide ? Align::Left : Align::Centre);
            y += line;
        }
    }

private:
    const std::vector<Band>& bands(int axis) const { return axis == 0 ? pane_.bands.columns : pane_.bands.rows; }
    const std::string& name() const { return frame_.outcome->job().buffers[*source_.buffer].name; }
    float width(const std::string& text) const { return style_.width(text, Font::Text, size_); }
    bool is_past_the_end(Slot slot) const {
        const Sheet& sheet = *pane_.sheet;
        return sheet.lattice.id_at(slot).value_or(0) >= sheet.lead + sheet.count + source_.extent.after;
    }
    u64 slice_of(u64 column) const { return column / pane_.sheet->lattice.x.stride(); }
    u64 position_of(int axis, u64 slot) const { return axis == 0 ? slot % pane_.sheet->lattice.x.stride() : slot; }
    bool same_tile(int axis, u64 a, u64 b) const {
        const u64 tile = axes_.at(axis).tile;
        return position_of(axis, a) / tile == position_of(axis, b) / tile && (axis == 1 || slice_of(a) == slice_of(b));
    }
    std::vector<BandGroup> tiles(int axis) const {
        return groups_of(bands(axis), [&](u64 a, u64 b) { return same_tile(axis, a, b); });
    }

    void dots(Point middle, int axis, float room, Colour colour) const {
        const float step = std::min(room / 4.2F, style_.px(6)), radius = std::max(step * 0.3F, 0.7F);
        for (const float offset : {-step, 0.0F, step}) {
            const Point at = {middle.x + (axis == 0 ? offset : 0), middle.y + (axis == 0 ? 0 : offset)};
            drawing_.fill(Rect{at.x, at.y, at.x, at.y}.inset(-radius), colour, radius);
        }
    }

    /// In a row at the height `at`, or in a column whose side towards the cells is at `at`.
    void put_edge(std::vector<EdgeLabel> labels, int axis, float at) const {
        std::ranges::stable_sort(labels, std::greater(), &EdgeLabel::importance);
        std::vector<std::pair<float, float>> taken;
        for (const EdgeLabel& label : labels) {
            const float length = axis == 0 ? width(label.text) : size_, space = size_ * (axis == 0 ? 0.5F : 0.05F);
            float from = label.middle - length / 2;
            if (axis == 0) from = std::max(std::min(from, pane_.area.right - length), pane_.area.left);
            const auto overlaps = [&](const auto& other) {
                return from < other.second + space && other.first < from + length + space;
            };
            if (std::ranges::any_of(taken, overlaps)) continue;
            taken.emplace_back(from, from + length);
            put(drawing_, style_, style_.muted(label.text), size_,
                axis == 0 ? Point{from, at} : Point{at, label.middle},
                axis == 1 && at < cells_.left ? Align::Right : Align::Left);
        }
    }

    /// Masked and faulty areas are never too thin to see. A frame marks each part that is in view.
    void draw_sheet_map(const Rect& map) const {
        const auto rect_of = [&](u64 left, u64 top, u64 right, u64 bottom, float least) {
            const auto span = [&](int axis, u64 first, u64 end, float from, float to) {
                const double scale = (to - from) / static_cast<double>(axes_.at(axis).cells);
                const float length = std::max(static_cast<float>(static_cast<double>(end - first) * scale), least);
                const auto start = static_cast<float>(from + static_cast<double>(first + end) / 2 * scale - length / 2);
                const float kept = std::max(std::min(start, to - length), from);
                return std::pair(std::round(kept), std::round(std::min(kept + length, to)));
            };
            const auto [x0, x1] = span(0, left, right, map.left, map.right);
            const auto [y0, y1] = span(1, top, bottom, map.top, map.bottom);
            return Rect{x0, y0, x1, y1};
        };
        const Theme& theme = style_.theme;
        for (u64 behind = std::min<u64>(axes_[2].cells - 1, 2); behind > 0; --behind) {
            const float shift = style_.px(2.5F) * static_cast<float>(behind);
            drawing_.emplace_back(Box{
                {map.left + shift, map.top - shift, map.right + shift, map.bottom - shift}, theme.idle, theme.frame});
        }
        drawing_.fill(map, theme.idle);
        for (const MarkedArea& area : source_.survey->marked) {
            if (frame_.stop || frame_.view.hidden) break;  // these are the states at the launch's end
            const Colour colour =
                area.state == CellState::Masked ? theme.muted : look_of(CellCode(area.state), theme).plain;
            drawing_.fill(rect_of(area.left, area.top, area.right, area.bottom, style_.px(3)), colour);
        }
        const auto parts = [&](int axis) {
            return groups_of(bands(axis), [&](u64 a, u64 b) { return a + 1 == b || same_tile(axis, a, b); });
        };
        for (const BandGroup& row : parts(1)) {
            for (const BandGroup& column : parts(0)) {
                if (slice_of(column.first) != slice_of(bands(0)[0].index)) continue;
                const Rect part = rect_of(column.first, row.first, column.last + 1, row.last + 1, style_.px(8));
                drawing_.outline(part.inset(-style_.px(1)), theme.accent, style_.px(2), style_.px(1.5F));
            }
        }
    }

    Drawing& drawing_;
    const Pane& pane_;
    const run::Frame& frame_;
    const Style& style_;
    const Folding& folding_ = *pane_.folding;
    const FoldableSheet& source_ = folding_.source;
    const std::array<AxisSurvey, 3>& axes_ = source_.survey->axes;
    const Rect cells_ = {bands(0).front().from, bands(1).front().from, bands(0).back().to, bands(1).back().to};
    const float cell_ = static_cast<float>(pane_.lens.scale), size_ = ruler_size(style_);
    const float above_ = cells_.top - size_ * 0.7F - style_.px(4), left_ = cells_.left - size_ * 0.6F;  ///< for numbers
};

}  // namespace

float strip_name_size(const Style& style) { return style.text_size(17); }

float map_words_width(const FoldableSheet& sheet, const run::Frame& frame, const Style& style) {
    float width = 0;
    for (const Run& line : map_words(sheet, frame, style))
        width = std::max(width, style.width(line.text, line.font, style.text_size(13.5F)));
    return width;
}

void draw_folding(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style) {
    const FoldPainter painter(drawing, pane, frame, style);
    painter.draw_dots();
    if (!pane.sheet->buffer) painter.outline_blocks();
    painter.draw_rulers();
    painter.draw_map();
}

void draw_strip_arrows(Drawing& drawing, const Pane& threads, const Pane& row, const run::Frame& frame,
                       const Style& style) {
    const Sheet& sheet = *row.sheet;
    if (frame.view.hidden || threads.lens.scale < style.px(8)) return;
    std::vector<u64> indices;
    for (const Band& column : row.bands.columns) {
        if (column.index - sheet.lead < sheet.count) indices.push_back(column.index - sheet.lead);
    }
    const auto cells = gather<ElementCell>(*sheet.cells, indices);
    const float top = threads.bands.rows[0].to + style.px(5), bottom = row.bands.rows[0].from - style.px(1.5F);
    const float head = std::min(style.px(8), (bottom - top) / 2);
    std::set<u64> drawn;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        if (!cells[i].touched() || !is_finished(sheet, cells[i].owner())) continue;
        const u64 thread = cells[i].owner();
        if (!std::ranges::binary_search(threads.bands.columns, thread, {}, &Band::index) ||
            !drawn.insert(thread).second)
            continue;
        const Point from = {threads.lens.rect_of(threads.sheet->lattice, {thread, 0}).centre().x, top};
        const Point to = {row.lens.rect_of(sheet.lattice, {indices[i] + sheet.lead, 0}).centre().x, bottom};
        // It leaves and lands upright, however far aside it goes.
        std::vector<Point> curve;
        const int pieces = from.x == to.x ? 1 : 24;
        for (int piece = 0; piece <= pieces; ++piece) {
            const float t = static_cast<float>(piece) / static_cast<float>(pieces), ease = t * t * (3 - 2 * t);
            curve.push_back({std::lerp(from.x, to.x, ease), std::lerp(top, bottom - head, 2 * t - ease)});
        }
        drawing.line(std::move(curve), style.theme.muted, style.px(1.3F));
        drawing.emplace_back(
            Path{{to, {to.x - head * 0.45F, bottom - head}, {to.x + head * 0.45F, bottom - head}}, style.theme.muted});
    }
}

}  // namespace gridlens::picture
