// A warp's request to global memory: its lanes, and the sectors that they make it move.
#include <fmt/format.h>

#include "app/views/memory/access_view.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

using namespace requests;
using model::cache_line_bytes;
using model::sector_bytes;

/// A cache line that the request touches. Its bytes run from left to right, or downwards if it stands upright.
struct PlacedLine {
    u64 start = 0;
    Rect rect;
    bool upright = false;

    Rect part(u64 address, u64 bytes) const {
        return (upright ? down : across)(rect, address - start, address - start + bytes, cache_line_bytes);
    }
};

Colour waste_colour(const Theme& theme) { return blend(theme.warning_wash, theme.warning, 0.45F); }

class CoalescingDiagram final : public RequestDiagram {
public:
    explicit CoalescingDiagram(RequestChoice chosen) : RequestDiagram(std::move(chosen)) {
        for (const u64 address : addresses) {
            const u64 start = address - address % cache_line_bytes;
            if (starts_.empty() || starts_.back() != start) starts_.push_back(start);
        }
    }

    std::string basis() const override {
        return "The costs are a model. Addresses are from a simulated run, access by access as the source has them. "
               "Model: 32-byte sectors, four "
               "to a cache line; a cache may serve some." +
               limits_text();
    }

private:
    std::vector<Headline> headlines(const Theme& theme) const override {
        const Colour colour = cost.excess() == 0 ? theme.good : theme.warning;
        return {{grouped(cost.units), noun_for(cost.units, "sector") + " moved", colour},
                {grouped(cost.fewest), "would hold the data"},
                {grouped(cost.bytes_used), "bytes used"},
                {grouped(cost.units * sector_bytes), "bytes moved"},
                {model::tenths_text(percent_used(cost)) + '%', "used", colour}};
    }

    std::vector<KeyEntry> key(const Theme& theme) const override {
        return {{"used", hue(theme)},
                {"moved, not used", waste_colour(theme), KeyEntry::Kind::Hatched},
                {"rest of the cache line", theme.border, KeyEntry::Kind::Outlined}};
    }

    Colour map_colour(u64 address, const Theme& theme) const override {
        return lanes_in(address - address % sector_bytes) != 0 ? waste_colour(theme) : Colour{};
    }

    void add_facts(Facts& facts) const override {
        const auto add = [&facts](const std::string& name, u64 value) { facts[name] = static_cast<double>(value); };
        add("sectors", cost.units);
        add("fewest_sectors", cost.fewest);
        add("cache_lines", starts_.size());
        add("sector_bytes", sector_bytes);
        add("bytes_used", cost.bytes_used);
        add("bytes_moved", cost.units * sector_bytes);
        facts["percent_used"] = percent_used(cost);
        for (const Operation operation : {Operation::Read, Operation::Write, Operation::Atomic}) {
            const model::RequestTotals totals = totals_of(choice.sample->counters, MemorySpace::Global, operation);
            add(fmt::format("{}_requests", model::operation_word(operation)), totals.requests);
            add(fmt::format("{}_sectors", model::operation_word(operation)), totals.cost.units);
        }
    }

    u32 lanes_in(u64 sector) const {
        u32 lanes = 0;
        for (const u32 lane : EachLane(request.lanes))
            lanes |= request.addresses[lane] - sector < sector_bytes ? 1U << lane : 0;
        return lanes;
    }

    /// Side by side, with a wider space where lines are left out.
    std::vector<PlacedLine> place_lines(const Style& style, Rect room, bool upright) const {
        const auto count = static_cast<float>(starts_.size());
        const float pitch = room.width() / count;
        const float space = std::min(pitch * 0.12F, style.px(6)), gap = std::min(pitch * 0.3F, style.px(22));
        const auto space_before = [&](std::size_t i) {
            return i == 0 ? 0 : starts_[i] - starts_[i - 1] == cache_line_bytes ? space : gap;
        };
        float spaces = 0;
        for (std::size_t i = 0; i < starts_.size(); ++i) spaces += space_before(i);
        const float width = (room.width() - spaces) / count;
        std::vector<PlacedLine> lines;
        for (std::size_t i = 0; i < starts_.size(); ++i) {
            room.cut_left(space_before(i));
            lines.push_back({starts_[i], room.cut_left(width), upright});
        }
        return lines;
    }

    void draw_line(const Sketch& sketch, const PlacedLine& line) const {
        const Theme& theme = sketch.theme;
        sketch.outline(line.rect, theme.border);
        for (u64 sector = line.start; sector < line.start + cache_line_bytes; sector += sector_bytes) {
            if (lanes_in(sector) == 0) sketch.outline(line.part(sector, sector_bytes), theme.border);
        }
        for (u64 sector = line.start; sector < line.start + cache_line_bytes; sector += sector_bytes) {
            const u32 lanes = lanes_in(sector);
            if (lanes == 0) continue;
            const Rect rect = line.part(sector, sector_bytes);
            sketch.hatched_box(rect, theme.warning_wash, waste_colour(theme));
            u64 used = 0;
            for (const u64 address : addresses) {
                if (address - sector >= sector_bytes) continue;
                used += request.site.bytes;
                const Rect part = line.part(address, request.site.bytes);
                const bool roomy = std::min(part.width(), part.height()) >= sketch.px(5);
                sketch.box(part, hue(theme), blend(hue(theme), roomy ? theme.paper : theme.ink, roomy ? 0.7F : 0.3F));
                if (!indices_fit(sketch, part.width())) continue;
                sketch.write_if_room(part, {std::to_string(element_index(address)), Font::Text, ink_on_hue}, 11);
            }
            sketch.outline(rect, theme.ink, 0, 1.3F);
            sketch.hotspot(rect, fmt::format("The sector from {}: {} of its {} bytes are used, by {}",
                                             element_text(sector), used, sector_bytes, lanes_text(lanes)));
        }
    }

    /// Under as many lines as there is room for, the element that it starts with; dots stand for the lines left out.
    void label_lines(const Sketch& sketch, const std::vector<PlacedLine>& lines, const Rect& row) const {
        const float size = sketch.text_size(11);
        float free = row.left;
        for (std::size_t i = 0; i < lines.size(); ++i) {
            const Rect& rect = lines[i].rect;
            if (i > 0 && lines[i].start - lines[i - 1].start != cache_line_bytes) {
                const Rect gap = {lines[i - 1].rect.right, rect.top, rect.left, rect.bottom};
                const u64 dots = gap.width() >= sketch.px(14) ? 3 : 1;
                for (u64 dot = 0; dot < dots; ++dot) {
                    const Point at = across(gap, 2 * dot + 1, 2 * dot + 3, 2 * dots + 2).centre();
                    sketch.fill(around(at, sketch.px(1.1F)), sketch.theme.muted, 1.1F);
                }
            }
            const Run label = {element_text(lines[i].start), Font::Code, sketch.theme.muted};
            const float left = rect.left + size / 4, end = left + sketch.width(label, size);
            if (rect.left < free || end > row.right) continue;
            sketch.line({{rect.left, rect.bottom}, {rect.left, row.bottom - size / 4}}, sketch.theme.frame);
            sketch.put(label, size, {left, row.centre().y + size / 8});
            free = end + size / 2;
        }
    }

    /// Beside upright lines, the byte at which each sector starts.
    static void label_gutter(const Sketch& sketch, const Rect& gutter, bool upright) {
        const float height = sketch.text_size(11) * 1.2F;
        const auto label = [&](Rect rect, const std::string& text, Align align) {
            rect.cut_right(upright ? sketch.px(4) : 0);
            sketch.write(rect, sketch.muted(text), 11, align);
        };
        if (!upright) return label(gutter, "sector", Align::Left);
        label({gutter.left, gutter.top - height, gutter.right, gutter.top}, "byte", Align::Right);
        for (u64 byte = 0; byte < cache_line_bytes; byte += sector_bytes) {
            Rect sector = down(gutter, byte, byte + sector_bytes, cache_line_bytes);
            if (sector.height() >= height) label(sector.cut_top(height), std::to_string(byte), Align::Right);
        }
    }

    void draw_memory(const Sketch& sketch, Rect gutter, Rect area) const override {
        const bool upright = area.width() / static_cast<float>(starts_.size()) < sketch.px(110);
        const float label_height = sketch.text_size(11) * 1.6F, height = area.height() - label_height;
        const Rect wires = area.cut_top(std::min(height * (upright ? 0.26F : 0.55F), sketch.px(upright ? 140 : 240)));
        const Rect room = area.cut_top(std::min(height - wires.height(), sketch.px(upright ? 380 : 110)));
        if (room.empty()) return;
        const std::vector<PlacedLine> lines = place_lines(sketch, room, upright);
        const auto part_at = [&](u64 address) {
            return (std::ranges::upper_bound(lines, address, {}, &PlacedLine::start) - 1)
                ->part(address, request.site.bytes);
        };
        draw_wires(sketch, wires,
                   [&](u32 lane) { return Point{part_at(request.addresses[lane]).centre().x, room.top}; });
        // In an upright line, the wires go on down to the last sector in use.
        for (const u64 address : upright ? addresses : std::vector<u64>()) {
            const Point end = part_at(address).centre();
            sketch.line({{end.x, room.top}, end}, sketch.theme.frame);
        }
        for (const PlacedLine& line : lines) draw_line(sketch, line);
        label_lines(sketch, lines, area.cut_top(label_height));
        label_gutter(sketch, {gutter.left, room.top, gutter.right, room.bottom}, upright);
        if (const auto lane = selected_lane(request.lanes))
            sketch.outline(part_at(request.addresses[*lane]), sketch.theme.accent, 0, 2);
    }

    std::vector<u64> starts_;  ///< of the cache lines that the request touches
};

}  // namespace

std::shared_ptr<const Diagram> make_coalescing_diagram(const run::Frame& frame, const ViewContext& context) {
    return make_request_diagram<CoalescingDiagram>(frame, Family::Sectors, context);
}

}  // namespace gridlens::views
