// A warp's request to shared memory, as words stacked in banks; or to constant memory, as one read for each address.
#include <fmt/format.h>

#include "app/views/memory/access_view.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

using namespace requests;
using model::bank_bytes;
using model::bank_count;

/// What one turn gives or takes in one place: a word, the words of a wide access, or a constant.
struct BankSlot {
    u64 address = 0;
    u32 column = 0, turn = 0;
    u32 lanes = 0;
};

/// The ramp tells banks apart in the array's map, where their numbers do not fit.
Colour bank_colour(u32 bank, const Theme& theme) {
    return blend(theme.hues[0], theme.hues[1], static_cast<float>(bank) / (bank_count - 1));
}

Colour delay_colour(const Theme& theme) { return blend(theme.bad_wash, theme.bad, 0.5F); }

class BanksDiagram final : public RequestDiagram {
public:
    explicit BanksDiagram(RequestChoice chosen)
        : RequestDiagram(std::move(chosen)),
          constant_(request.site.space == MemorySpace::Constant),
          span_(constant_ ? 1 : std::max(request.site.bytes / bank_bytes, 1U)),
          turns_(passes_of(request)) {
        for (const u32 lane : EachLane(request.lanes)) {
            const u64 address = request.addresses[lane];
            const BankSlot place = {address, column_of(lane), turns_.of_lane[lane]};
            auto same = std::ranges::find_if(served_, [&](const BankSlot& other) {
                return other.column == place.column && other.turn == place.turn;
            });
            if (same == served_.end()) same = served_.insert(same, place);
            same->lanes |= 1U << lane;
            if (!constant_) banks_ |= ~0U >> (bank_count - span_) << place.column;
        }
    }

    std::string basis() const override {
        std::string text =
            "The costs are a model. Addresses are from a simulated run, access by access as the source has them. "
            "Model: ";
        if (constant_) return text + "constant memory serves a warp one address at a time." + limits_text();
        text += "32 banks of 4 bytes, each serving one word in a wavefront";
        if (span_ > 1) text += "; wide accesses go a half or a quarter of the warp at a time";
        if (request.site.operation == Operation::Atomic) text += "; atomics on one word take turns";
        return text + '.' + limits_text();
    }

private:
    u32 column_of(u32 lane) const { return constant_ ? turns_.of_lane[lane] : model::bank_of(request.addresses[lane]); }

    /// The most words that one bank is asked for by lanes that are served together.
    u64 ways() const {
        std::array<u64, bank_count> runs{};
        u64 most = 0;
        for (u32 turn = 0; turn < cost.units; ++turn) {
            for (const BankSlot& each : served_) {
                if (each.turn != turn) continue;
                u64& run = runs[each.column];
                run = (each.lanes & turns_.delayed) != 0 ? run + 1 : 1;
                most = std::max(most, run);
            }
        }
        return most;
    }

    bool has_broadcast() const {
        return std::ranges::any_of(served_, [](const BankSlot& each) { return std::popcount(each.lanes) > 1; });
    }

    std::vector<Headline> headlines(const Theme& theme) const override {
        const Colour colour = cost.excess() == 0 ? theme.good : theme.bad;
        if (constant_) {
            const char* const how = has_broadcast() ? "broadcast" : "once";
            return {{grouped(cost.units), noun_for(cost.units, "read"), colour},
                    {grouped(addresses.size()),
                     addresses.size() == 1 && !choice.frame.view.hidden ? "address" : "addresses"},
                    {cost.excess() != 0 ? "serialised" : how, "how constant memory serves it", colour}};
        }
        return {{grouped(cost.units), noun_for(cost.units, "wavefront"), colour},
                {grouped(cost.fewest), "at best"},
                {fmt::format("{} of {}", std::popcount(banks_), bank_count), "banks in use"},
                {cost.excess() == 0 ? "none" : fmt::format("{}-way", ways()), "bank conflict", colour}};
    }

    std::vector<KeyEntry> key(const Theme& theme) const override {
        std::vector<KeyEntry> entries = {{"served at once", hue(theme)}};
        if (turns_.delayed != 0) entries.push_back({"waits its turn", delay_colour(theme), KeyEntry::Kind::Hatched});
        if (has_broadcast()) {
            entries.push_back({request.site.operation == Operation::Read ? "broadcast" : "one word, several lanes",
                               theme.ink, KeyEntry::Kind::Outlined});
        }
        return entries;
    }

    Colour map_colour(u64 address, const Theme& theme) const override {
        return bank_colour(model::bank_of(address), theme);
    }

    void add_facts(Facts& facts) const override {
        const auto add = [&facts](const std::string& name, u64 value) { facts[name] = static_cast<double>(value); };
        const model::LaunchCounters& counters = choice.sample->counters;
        add("shared_load_wavefronts", totals_of(counters, MemorySpace::Shared, Operation::Read).cost.units);
        add("shared_store_wavefronts", totals_of(counters, MemorySpace::Shared, Operation::Write).cost.units);
        add("constant_requests", totals_of(counters, MemorySpace::Constant).requests);
        add("constant_reads", totals_of(counters, MemorySpace::Constant).cost.units);
        if (constant_) return add("reads", cost.units);
        add("wavefronts", cost.units);
        add("fewest_wavefronts", cost.fewest);
        add("ways", ways());
        add("banks", std::popcount(banks_));
        add("all_banks", bank_count);
        add("bank_bytes", bank_bytes);
        if (const auto lane = selected_lane(request.lanes)) add("bank", column_of(*lane));
    }

    void draw_header(const Sketch& sketch, const Rect& row, u32 columns) const {
        for (u32 column = 0; column < columns; ++column) {
            const Rect slot = across(row, column, column + 1, columns);
            const Colour ink = constant_ ? sketch.theme.ink : ink_on_hue;
            sketch.fill(slot.inset(sketch.px(0.5F)), constant_ ? sketch.theme.idle : bank_colour(column, sketch.theme));
            if (constant_ &&
                sketch.write_if_room(slot.inset(sketch.px(1)), {element_text(addresses[column]), Font::Code, ink}, 13))
                continue;
            const u64 number = constant_ ? element_index(addresses[column]) : column;
            sketch.write_if_room(slot, {std::to_string(number), Font::Text, ink},
                                 slot.width() < sketch.px(24) ? 11 : 13);
        }
    }

    void draw_served(const Sketch& sketch, const BankSlot& served, const Rect& slot) const {
        const Theme& theme = sketch.theme;
        const Rect cell = slot.inset(std::min(sketch.px(1.2F), slot.height() / 9));
        const bool waits = (served.lanes & turns_.delayed) != 0;
        if (!waits) {
            sketch.drawing.fill(cell, hue(theme), std::min(sketch.px(2), cell.height() / 4));
        } else if (cell.height() >= sketch.px(6)) {
            sketch.hatched_box(cell, theme.bad_wash, blend(theme.bad_wash, theme.bad, 0.3F));
            sketch.outline(cell, delay_colour(theme));
        } else {
            sketch.fill(cell, delay_colour(theme));
        }
        const int lanes = std::popcount(served.lanes);
        if (lanes > 1) sketch.drawing.outline(cell, theme.ink, 0, std::min(sketch.px(1.5F), cell.height() / 6));
        const Colour ink = waits ? theme.ink : ink_on_hue;
        if (constant_) {
            sketch.write_if_room(cell, {"to " + counted(lanes, "lane"), Font::Text, ink}, 12);
        } else if (indices_fit(sketch, slot.width())) {
            sketch.write_if_room(slot, {std::to_string(element_index(served.address)), Font::Text, ink}, 11);
        }
        const std::string bank = constant_ ? "" : fmt::format(", in bank {}", served.column);
        sketch.hotspot(slot,
                       fmt::format("{}{}: {}, in {} {}", element_text(served.address), bank, lanes_text(served.lanes),
                                   model::unit_word(request.site.space), served.turn + 1),
                       choosing_lane(first_lane(served.lanes)));
    }

    /// Numbers the first turn and the last, and those between where there is room.
    void draw_turns(const Sketch& sketch, const Rect& gutter, const Rect& stack) const {
        const float size = sketch.text_size(11), pitch = stack.height() / static_cast<float>(cost.units);
        const auto middle = [&](u64 turn) {
            return std::clamp(down(stack, turn - 1, turn, cost.units).centre().y, stack.top + size / 2,
                              std::max(stack.top + size / 2, stack.bottom - size / 2));
        };
        u64 every = 1;
        while (pitch * static_cast<float>(every) < size * 1.3F && every < warp_size) every *= 2;
        float free = stack.top;
        for (u64 turn = 1; turn <= cost.units; ++turn) {
            if (turn % 2 == 1) sketch.fill(down(stack, turn - 1, turn, cost.units), sketch.theme.masked_wash);
            const bool last = turn == cost.units, clear = last || middle(turn) + size * 1.2F <= middle(cost.units);
            if ((turn != 1 && !last && turn % every != 0) || middle(turn) < free || !clear) continue;
            sketch.put(sketch.muted(std::to_string(turn)), size, {gutter.right - size * 0.6F, middle(turn)},
                       Align::Right);
            free = middle(turn) + size * 1.2F;
        }
    }

    void draw_memory(const Sketch& sketch, Rect gutter, Rect area) const override {
        const float size = sketch.text_size(11), turns = static_cast<float>(cost.units);
        const u32 columns = constant_ ? static_cast<u32>(addresses.size()) : bank_count;
        const float row = std::clamp(area.width() / warp_size, size * 1.5F, size * 2.8F);
        const float room = area.height() - row;
        const Rect wires =
            area.cut_top(std::min(std::max(room * 0.24F, room - row * 1.15F * turns - sketch.px(22)), sketch.px(200)));
        if (const float width = sketch.px(150) * static_cast<float>(columns); constant_ && width < area.width())
            area = {area.centre().x - width / 2, area.top, area.centre().x + width / 2, area.bottom};
        const Rect header = area.cut_top(row);
        gutter = {area.left - gutter.width(), header.top, area.left, header.bottom};
        area.cut_top(sketch.px(2));
        const Rect stack = area.cut_top(row * 1.15F * turns);
        if (stack.empty()) return;
        draw_wires(sketch, wires, [&](u32 lane) {
            return Point{across(header, column_of(lane), column_of(lane) + span_, columns).centre().x, header.top};
        });
        sketch.write(gutter, sketch.muted(constant_ ? "index" : "bank"), 11);
        draw_header(sketch, header, columns);
        draw_turns(sketch, gutter, stack);
        const auto slot_of = [&](u32 column, u32 turn) {
            return down(across(stack, column, column + span_, columns), turn, turn + 1, cost.units);
        };
        for (const BankSlot& each : served_) draw_served(sketch, each, slot_of(each.column, each.turn));
        if (const auto lane = selected_lane(request.lanes)) {
            const Rect slot = slot_of(column_of(*lane), turns_.of_lane[*lane]);
            sketch.drawing.outline(slot, sketch.theme.accent, 0, std::min(sketch.px(2), slot.height() / 2));
        }
        if (area.height() >= size * 1.4F) {
            sketch.write(area.cut_top(size * 1.6F),
                         sketch.muted(fmt::format("Each row is one {}.", model::unit_word(request.site.space))), 11,
                         constant_ ? Align::Centre : Align::Left);
        }
    }

    bool constant_;
    u32 span_;  ///< the columns of one lane's access
    model::RequestPasses turns_;
    std::vector<BankSlot> served_;
    u32 banks_ = 0;  ///< a bit for each that is used
};

}  // namespace

std::shared_ptr<const Diagram> make_banks_diagram(const run::Frame& frame, const ViewContext& context) {
    return make_request_diagram<BanksDiagram>(frame, Family::Banks, context);
}

}  // namespace gridlens::views
