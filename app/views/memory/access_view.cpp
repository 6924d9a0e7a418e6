#include "app/views/memory/access_view.h"

#include <fmt/format.h>

#include <cmath>

#include "gpu/base/text.h"

namespace gridlens::views::requests {
namespace {

using Sites = std::vector<const model::SiteCounters*>;

Sites sites_of(const RequestChoice& choice) {
    Sites sites;
    for (const model::SiteCounters& each : choice.sample->counters) {
        if (family_of(each.site.space) == choice.log->family) sites.push_back(&each);
    }
    return sites;
}

/// A click stays with the warp in view if that warp makes the access too.
Action show_site(const RequestChoice& choice, const model::SiteCounters& counted) {
    return [log = choice.log, stepping = choice.stepping, site = counted.site, example = counted.example,
            shape = choice.frame.outcome->shape()](scene::State& state) {
        if (const auto number = most_instructive(*log, 0, log->requests.size(), &site))
            return show_request(state, *log, stepping, *number);
        state.selection = {.thread = place_of(example.thread, shape)};
        state.view.hardware.access = example.number;
        state.cursor.time.reset();
    };
}

/// The kernel's accesses, with the launch's totals for each.
struct AccessList : Sketch {
    const RequestChoice& choice;
    float room;  ///< the most that the list may be high
    Sites sites = sites_of(choice);
    float size = room >= px(110) ? 13 : 11;  ///< of the text, in units
    float height = text_size(size) * 1.45F;  ///< of a row
    std::size_t rows = std::min(std::max<std::size_t>(sites.size() + 2, 4), static_cast<std::size_t>(room / height));

    /// The access, its requests, its units, its units for each request, and the verdict.
    std::array<Rect, 5> list_cells(Rect row) const {
        row.cut_left(px(4));
        row.cut_right(px(4));
        const float width = row.width();
        const Rect name = row.cut_left(width * 0.33F), requests = row.cut_left(width * 0.15F);
        const Rect units = row.cut_left(width * 0.17F), each = row.cut_left(width * 0.10F);
        row.cut_left(width * 0.035F);
        return {name, requests, units, each, row};
    }

    void draw_verdict(Rect cell, MemorySpace space, const model::RequestCost& cost) const {
        const bool good = cost.excess() == 0, shared = space == MemorySpace::Shared;
        if (space != MemorySpace::Global) {
            const char* const text =
                good ? (shared ? "no conflict" : "broadcast") : (shared ? "conflicts" : "serialised");
            return write(cell, {text, Font::Text, good ? theme.good : theme.bad}, size);
        }
        const double percent = percent_used(cost);
        write(cell.cut_right(text_size(size) * 3.7F), plain(model::tenths_text(percent) + '%'), size, Align::Right);
        Rect bar = down(cell, 3, 7, 10);
        if (bar.empty()) return;
        fill(bar, theme.idle);
        fill(bar.cut_left(bar.width() * static_cast<float>(percent / 100)), good ? theme.good : theme.warning);
    }

    void draw_totals(const Rect& row, const Run& name, MemorySpace space, const model::RequestTotals& totals) const {
        const auto cells = list_cells(row);
        const double each = static_cast<double>(totals.cost.units) / static_cast<double>(totals.requests);
        const std::array texts = {grouped(totals.requests), grouped(totals.cost.units), model::tenths_text(each)};
        write(cells[0], name, size);
        for (std::size_t i = 0; i < texts.size(); ++i)
            write(cells.at(i + 1), {answer(choice.frame, texts.at(i)), name.font, name.colour}, size, Align::Right);
        if (!choice.frame.view.hidden) draw_verdict(cells[4], space, totals.cost);
    }

    void paint(Rect area) {
        const std::size_t all = sites.size();
        if (sites.empty() || rows < 2) return;
        const MemorySpace space = sites[0]->site.space;
        const bool mixed = std::ranges::any_of(sites, [space](const auto* each) { return each->site.space != space; });
        const bool summed = !mixed && all > 1 && rows >= std::min<std::size_t>(all + 2, 5);
        // The access in view and the most wasteful ones are kept, in their old order.
        std::ranges::stable_sort(sites, std::greater(), [this](const model::SiteCounters* each) {
            return std::pair(each->site == choice.request().site, each->totals.cost.excess());
        });
        sites.resize(std::min(all, rows - (summed ? 2 : 1)));
        std::ranges::sort(sites);

        std::string scope = choice.sample->whole ? "Whole launch" : "In " + counted(choice.sample->blocks, "block");
        if (sites.size() < all) scope += fmt::format(", {} of {}", sites.size(), all);
        const std::array<std::string, 5> titles = {scope, "requests",
                                                   mixed ? "turns" : fmt::format("{}s", model::unit_word(space)),
                                                   "each", space == MemorySpace::Global ? "bytes used" : ""};
        const auto cells = list_cells(area.cut_top(height));
        for (std::size_t i = 0; i < titles.size(); ++i)
            write(cells.at(i), muted(titles.at(i)), size, i == 0 ? Align::Left : Align::Right);
        const auto rule = [&] { line({{area.left, area.top}, {area.right, area.top}}, theme.border); };
        rule();
        for (const model::SiteCounters* each : sites) {
            const Rect row = area.cut_top(height);
            const std::string name = fmt::format("line {}: {}", each->site.line, site_text(*each));
            if (each->site == choice.request().site) fill(row, theme.highlight, 3);
            draw_totals(row, plain(name), each->site.space, each->totals);
            hotspot(row, "Show " + name, show_site(choice, *each));
        }
        if (!summed) return;
        rule();
        draw_totals(area.cut_top(height), bold("all"), space, totals_of(choice.sample->counters, space));
    }
};

std::string warp_text(const RequestChoice& choice) {
    return views::warp_text(choice.frame, choice.log->place.block, choice.log->place.warp);
}

std::vector<ViewControl> controls_for(const RequestChoice& choice) {
    if (choice.log->requests.size() < 2) return {};
    return {{.label = "Access",
             .tip = "Which of the warp's accesses, in the order in which it made them",
             .value = static_cast<i64>(choice.number.value_or(0)),
             .max = std::ssize(choice.log->requests) - 1,
             .set = [log = choice.log, stepping = choice.stepping](scene::State& state, i64 value) {
                 show_request(state, *log, stepping, std::clamp<i64>(value, 0, std::ssize(log->requests) - 1));
             }}};
}

constexpr u64 most_map_rows = 64, most_map_columns = 66;
constexpr u64 least_folded = 256;  ///< elements; the map of a shorter 1D array says nothing

/// Where a window of `size` begins among `all`, to hold as much as it can of `first` to `last`.
u64 window_start(u64 first, u64 last, u64 size, u64 all) { return last < size ? 0 : std::min(first, all - size); }

}  // namespace

std::shared_ptr<const Diagram> without_request(const RequestChoice& choice) {
    if (choice.number) return nullptr;
    const char* const memory = choice.log->family == Family::Sectors ? "global memory" : "shared or constant memory";
    if (!choice.log->requests.empty()) {
        return remark(
            fmt::format("So far, {} has not used {}. Step on to see its first access.", warp_text(choice), memory),
            controls_for(choice));
    }
    if (!sites_of(choice).empty())
        return remark(fmt::format("In this launch, {} uses no {}. Other warps do.", warp_text(choice), memory));
    if (choice.sample->whole) return remark(fmt::format("This launch uses no {}.", memory));
    return remark(
        fmt::format("In a sample of {}, this launch uses no {}.", counted(choice.sample->blocks, "block"), memory));
}

RequestDiagram::RequestDiagram(RequestChoice chosen)
    : choice(std::move(chosen)),
      request(choice.request()),
      cost(cost_of(request)),
      addresses(distinct_addresses(request)) {}

std::vector<ViewControl> RequestDiagram::controls() const { return controls_for(choice); }

Facts RequestDiagram::facts() const {
    Facts facts = {{"access", static_cast<double>(*choice.number)},
                   {"accesses", static_cast<double>(choice.log->requests.size())},
                   {"line", request.site.line},
                   {"lanes", std::popcount(request.lanes)},
                   {"lane_bytes", request.site.bytes},
                   {"addresses", static_cast<double>(addresses.size())},
                   {"blocks_counted", static_cast<double>(choice.sample->blocks)}};
    add_facts(facts);
    return facts;
}

std::optional<u32> RequestDiagram::selected_lane(u32 lanes) const {
    const std::optional<u64> thread = focused_thread(choice.frame);
    if (!thread) return std::nullopt;
    const u64 lane = *thread - choice.log->place.first_thread;
    if (lane >= warp_size || !has_lane(choice.log->place.lanes & lanes, static_cast<u32>(lane))) return std::nullopt;
    return static_cast<u32>(lane);
}

Action RequestDiagram::choosing_lane(u32 lane) const {
    return [choose = choosing_thread(choice.frame, u64{choice.log->place.first_thread} + lane),
            number = *choice.number](scene::State& state) {
        choose(state);
        state.view.hardware.access = static_cast<u32>(number);
    };
}

u64 RequestDiagram::element_index(u64 address) const {
    const u64 bytes = array_at(address).type.bytes;
    return model::offset_in(address) / (bytes != 0 ? bytes : request.site.bytes);
}

std::string RequestDiagram::element_text(u64 address) const {
    const Array& array = array_at(address);
    if (array.extents.empty() && array.elements() == 1) return array.name;
    u64 index = element_index(address);
    std::string inner;
    for (std::size_t axis = array.extents.size(); axis > 1 && array.extents[axis - 1] != 0; --axis) {
        inner.insert(0, fmt::format("[{}]", index % array.extents[axis - 1]));
        index /= array.extents[axis - 1];
    }
    return fmt::format("{}[{}]{}", array.name, index, inner);
}

bool RequestDiagram::indices_fit(const Style& style, float width) const {
    return std::ranges::all_of(addresses, [&](u64 address) {
        return style.width(std::to_string(element_index(address)), Font::Text,
                           std::max(style.px(11), style.smallest_text)) <= width - style.px(1);
    });
}

std::string RequestDiagram::lanes_text(u32 lanes) {
    const auto count = static_cast<u32>(std::popcount(lanes));
    if (count == 1) return fmt::format("lane {}", first_lane(lanes));
    if (count == 0 || static_cast<u32>(std::countr_one(lanes >> first_lane(lanes))) != count)
        return counted(count, "lane");
    return fmt::format("lanes {} to {}", first_lane(lanes), first_lane(lanes) + count - 1);
}

std::string RequestDiagram::noun_for(u64 count, std::string_view noun) const {
    return fmt::format("{}{}", noun, count == 1 && !choice.frame.view.hidden ? "" : "s");
}

std::string RequestDiagram::limits_text() const {
    std::string text;
    if (!choice.sample->whole) text += " The totals are of part of the launch.";
    if (choice.log->full)
        text += fmt::format(" Only the warp's first {} accesses are kept.", grouped(WarpLog::most_kept));
    return text;
}

void RequestDiagram::draw_heading(const Sketch& sketch, Rect row) const {
    const std::string& name = choice.log->arrays[request.site.array].name;
    const Operation operation = request.site.operation;
    const char* const verb = operation == Operation::Read    ? "loads from"
                             : operation == Operation::Write ? "stores to"
                                                             : "runs an atomic on";
    const std::string what =
        fmt::format("{} {} {} ", choice.earlier ? "Earlier, line" : "Line", request.site.line, verb);
    for (const Run& run :
         {sketch.bold(what), name.empty() ? sketch.bold("no array") : Run{name, Font::CodeBold, sketch.theme.accent}}) {
        const float width = sketch.width(run, sketch.text_size(15));
        sketch.write(row.cut_left(std::min(width + 1, row.width() * 0.6F)), run, 15);
    }
    row.cut_left(sketch.px(10));
    sketch.write(
        row, sketch.muted(fmt::format("{}, {} a lane", warp_text(choice), counted(request.site.bytes, "byte"))), 13);
}

void RequestDiagram::draw_lanes(const Sketch& sketch, const Rect& row) const {
    using picture::CellState;
    const LaunchShape& shape = choice.frame.outcome->shape();
    const WarpPlace& warp = choice.log->place;
    const bool hidden = choice.frame.view.hidden;
    for (const u32 lane : EachLane(warp.lanes)) {
        const bool active = has_lane(request.lanes, lane), blocked = has_lane(request.blocked, lane);
        const CellState state = hidden                                      ? CellState::Started
                                : blocked                                   ? CellState::OutOfBounds
                                : !active                                   ? CellState::Masked
                                : request.site.operation == Operation::Read ? CellState::Read
                                                                            : CellState::Written;
        const picture::CellCode code(state, picture::hue_of_index(index_of(warp.block, shape.grid)));
        const Rect slot = across(row, lane, lane + 1, warp_size), cell = slot.inset(slot.width() / 30);
        cell_marks(sketch.drawing, code, cell, sketch.theme);
        sketch.write_if_room(slot, {std::to_string(lane), Font::Text, look_of(code, sketch.theme).label},
                             slot.width() < sketch.px(24) ? 11 : 13);
        const u64 thread = u64{warp.first_thread} + lane;
        const std::string does = hidden    ? ""
                                 : active  ? ": " + element_text(request.addresses[lane])
                                 : blocked ? ": out of bounds or misaligned, so it was blocked"
                                           : ": takes no part";
        sketch.hotspot(slot, fmt::format("Lane {}, {}{}", lane, thread_text(thread, shape), does), choosing_lane(lane));
    }
    if (const auto lane = selected_lane(warp.lanes))
        sketch.outline(across(row, *lane, *lane + 1, warp_size), sketch.theme.accent, 3, 2);
}

void RequestDiagram::draw_wires(const Sketch& sketch, const Rect& area, const std::function<Point(u32)>& end_of) const {
    const auto wire = [&](u32 lane, Colour colour, float units) {
        const Point start = {across(area, lane, lane + 1, warp_size).centre().x, area.top};
        sketch.line({start, end_of(lane)}, colour, units);
    };
    for (const u32 lane : EachLane(request.lanes)) wire(lane, sketch.theme.frame, 1);
    if (const auto lane = selected_lane(request.lanes)) wire(*lane, sketch.theme.accent, 2.4F);
}

bool RequestDiagram::has_map() const {
    if (choice.frame.view.hidden || addresses.empty() || request.site.space == MemorySpace::Constant) return false;
    const Array& array = array_at(addresses[0]);
    if (model::array_in(addresses.back()) != model::array_in(addresses[0]) || array.elements() < 2) return false;
    return array.extents.size() > 1 || (request.site.space == MemorySpace::Shared && array.elements() >= least_folded);
}

/// The array that the request is aimed at, in its own shape, with the elements in use.
void RequestDiagram::draw_map(const Sketch& sketch, Rect area) const {
    const u32 number = model::array_in(addresses[0]);
    const Array& array = choice.log->arrays[number];
    // Folded so that a column is a bank, where the elements' size allows.
    const u64 fold = std::clamp<u64>(model::bank_count * model::bank_bytes / array.type.bytes, 1, model::bank_count);
    const u64 columns = array.extents.size() > 1 ? array.extents.back() : fold;
    const u64 rows = ceil_div(array.elements(), columns);
    const u64 wide = std::min(columns, most_map_columns), high = std::min(rows, most_map_rows);
    std::vector<u64> used, used_columns;
    for (const u64 address : addresses) {
        for (u64 index = element_index(address); index <= element_index(address + request.site.bytes - 1); ++index) {
            used.push_back(index);
            used_columns.push_back(index % columns);
        }
    }
    const u64 top = window_start(used.front() / columns, used.back() / columns, high, rows);
    const u64 left = window_start(std::ranges::min(used_columns), std::ranges::max(used_columns), wide, columns);

    const std::string name = (wide < columns || high < rows ? "part of " : "") + array.name;
    std::string title = name;
    for (const u64 extent : array.extents) title += fmt::format("[{}]", extent);
    if (sketch.width(title, Font::Code, sketch.text_size(11)) > area.width()) title = name;
    sketch.write(area.cut_top(sketch.text_size(12) * 1.45F), {title, Font::Code, sketch.theme.muted}, 12);
    const float pitch =
        std::min({area.width() / static_cast<float>(wide), area.height() / static_cast<float>(high), sketch.px(22)});
    const Rect map = {area.left, area.top, area.left + pitch * static_cast<float>(wide),
                      area.top + pitch * static_cast<float>(high)};
    // Whole pixels, so that no seams show between neighbours.
    const auto whole = [](const Rect& rect) {
        return Rect{std::ceil(rect.left), std::ceil(rect.top), std::ceil(rect.right), std::ceil(rect.bottom)};
    };
    for (u64 at = 0; at < wide * high; ++at) {
        const u64 x = at % wide, y = at / wide, index = (top + y) * columns + left + x;
        if (index >= array.elements()) break;
        const Rect cell = whole(down(across(map.inset(1), x, x + 1, wide), y, y + 1, high));
        const bool in_use = std::ranges::binary_search(used, index);
        const Colour colour = map_colour(model::model_address(number, index * array.type.bytes), sketch.theme);
        if (colour.a != 0) sketch.fill(cell, colour);
        if (in_use) sketch.drawing.fill(cell.inset(pitch < sketch.px(5) ? 0 : pitch / 7), sketch.theme.ink, pitch / 3);
    }
    sketch.outline(whole(map.inset(1)), sketch.theme.frame);
    const char* const shade = request.site.space == MemorySpace::Shared ? "shade: the bank" : "shade: moved with them";
    sketch.hotspot(map, fmt::format("The array. Dots: elements in use; {}.", shade));
    area.top = map.bottom + sketch.px(3);
    if (area.height() < sketch.text_size(11) * 2.8F || area.width() < sketch.text_size(11) * 12) return;
    for (const char* const text : {"dots: elements in use", shade})
        sketch.write(area.cut_top(sketch.text_size(11) * 1.4F), sketch.muted(text), 11);
}

void RequestDiagram::paint(const Sketch& sketch, Rect area) const {
    const Theme& theme = sketch.theme;
    const bool hidden = choice.frame.view.hidden, wide = area.width() >= sketch.px(760);
    const float height = area.height(), size = sketch.text_size(11);
    draw_heading(sketch, area.cut_top(sketch.text_size(15) * 1.4F));
    if (height > sketch.px(420)) area.cut_top(sketch.px(6));
    std::vector<Headline> figures = headlines(theme);
    for (Headline& figure : figures) {
        if (hidden) figure = {"?", figure.name};
    }
    sketch.draw_headlines(area, figures);

    // On a slide, the request in view comes before the list of all the accesses.
    const bool lists = !sketch.sparse || height >= sketch.px(400);
    AccessList list = {sketch, choice, lists ? std::max(height * 0.26F, sketch.px(64)) : 0};
    Rect foot = area.cut_bottom(list.height * static_cast<float>(list.rows));
    area.cut_bottom(sketch.px(height > sketch.px(420) ? 12 : 2));
    if (has_map() && wide) {
        const Rect side =
            area.cut_right(std::min(area.width() * 0.23F, std::max(area.height() - sketch.px(54), sketch.px(96))));
        area.cut_right(sketch.px(18));
        draw_map(sketch, side);
    } else if (has_map() && lists && foot.width() >= sketch.px(520)) {
        Rect corner = foot.cut_right(sketch.px(96));
        corner.top -= sketch.text_size(12) * 1.6F;  // beside the key too
        foot.cut_right(sketch.px(14));
        draw_map(sketch, corner);
    }
    list.paint(foot.cut_left(sketch.px(820)));

    const float right = area.right;
    if (has_map() && lists && !wide) area.cut_right(sketch.px(110));
    std::vector<KeyEntry> entries = key(theme);
    if ((choice.log->place.lanes & ~request.lanes & ~request.blocked) != 0)
        entries.push_back({"idle lane", theme.masked, KeyEntry::Kind::Hatched});
    if (request.blocked != 0) entries.push_back({"blocked", theme.outside});
    if (!hidden) sketch.draw_key(area, entries);
    area.right = right;

    Rect gutter = area.cut_left(size * 3.4F);
    const float lane_height = std::clamp(area.width() / warp_size, size * (sketch.sparse ? 1.3F : 1.6F), size * 3);
    sketch.write(gutter.cut_top(lane_height), sketch.muted("lane"), 11);
    draw_lanes(sketch, area.cut_top(lane_height));
    if (hidden) {
        sketch.write_if_room(area, {"?", Font::TextBold, theme.muted}, 48);
    } else if (addresses.empty()) {
        sketch.write(area, sketch.muted("Every lane's access was blocked."), 14, Align::Centre);
    } else {
        draw_memory(sketch, gutter, area);
    }
}

}  // namespace gridlens::views::requests
