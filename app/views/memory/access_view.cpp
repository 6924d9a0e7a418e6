#include "app/views/memory/access_view.h"

#include <fmt/format.h>

#include <cmath>

#include "app/views/memory/access_choice.h"
#include "app/views/parts.h"
#include "gpu/base/text.h"

namespace gridlens::views::requests {
namespace {

struct ListLayout {
    std::size_t rows = 0;
    float row_height = 0, text_size = 0;  ///< in pixels, and in units
};

using Sites = std::vector<const model::SiteCounters*>;

Sites sites_of(const RequestChoice& choice) {
    Sites sites;
    for (const model::SiteCounters& each : choice.sample->counters) {
        if (family_of(each.site.space) == choice.log->family) sites.push_back(&each);
    }
    return sites;
}

/// Keeps the access in view and the most wasteful ones, in their old order.
void keep_most_instructive(Sites& sites, std::size_t count, const model::AccessSite& shown) {
    std::ranges::stable_sort(sites, std::greater(), [&shown](const model::SiteCounters* each) {
        return std::pair(each->site == shown, each->totals.cost.excess());
    });
    sites.resize(std::min(sites.size(), count));
    std::ranges::sort(sites);
}

/// The access, its requests, its units, its units for each request, and the verdict.
std::array<Rect, 5> list_cells(Rect row, const Style& style) {
    row.cut_left(style.px(4));
    row.cut_right(style.px(4));
    const float width = row.width();
    const Rect name = row.cut_left(width * 0.33F), requests = row.cut_left(width * 0.15F);
    const Rect units = row.cut_left(width * 0.17F), each = row.cut_left(width * 0.10F);
    row.cut_left(width * 0.035F);
    return {name, requests, units, each, row};
}

void draw_verdict(Sketch& sketch, Rect cell, MemorySpace space, const model::RequestCost& cost, float size) {
    const Theme& theme = sketch.style.theme;
    const Colour colour = cost.excess() == 0 ? theme.good : space == MemorySpace::Global ? theme.warning : theme.bad;
    if (space != MemorySpace::Global) {
        const bool shared = space == MemorySpace::Shared;
        const char* const text =
            cost.excess() == 0 ? (shared ? "no conflict" : "broadcast") : (shared ? "conflicts" : "serialised");
        write(sketch.drawing, sketch.style, cell, {text, Font::Text, colour}, size);
        return;
    }
    const double percent = percent_used(cost);
    write(sketch.drawing, sketch.style, cell.cut_right(sketch.style.text_size(size) * 3.7F),
          sketch.style.plain(model::tenths_text(percent) + '%'), size, Align::Right);
    Rect bar = down(cell, 3, 7, 10);
    if (bar.empty()) return;
    sketch.drawing.fill(bar, theme.idle);
    sketch.drawing.fill(bar.cut_left(bar.width() * static_cast<float>(percent / 100)), colour);
}

void draw_totals(Sketch& sketch, const RequestChoice& choice, const Rect& row, const Run& name, MemorySpace space,
                 const model::RequestTotals& totals, float size) {
    const auto cells = list_cells(row, sketch.style);
    const double each = static_cast<double>(totals.cost.units) / static_cast<double>(totals.requests);
    const std::array texts = {grouped(totals.requests), grouped(totals.cost.units), model::tenths_text(each)};
    write(sketch.drawing, sketch.style, cells[0], name, size);
    for (std::size_t i = 0; i < texts.size(); ++i) {
        write(sketch.drawing, sketch.style, cells.at(i + 1),
              {answer(choice.frame, texts.at(i)), name.font, name.colour}, size, Align::Right);
    }
    if (!choice.frame.view.hidden) draw_verdict(sketch, cells[4], space, totals.cost, size);
}

/// A click stays with the warp in view if that warp makes the access too.
std::function<void(scene::State&)> show_site(const RequestChoice& choice, const model::SiteCounters& counted) {
    return [log = choice.log, stepping = choice.stepping, site = counted.site, example = counted.example,
            shape = choice.frame.outcome->shape()](scene::State& state) {
        if (const auto number = most_instructive(*log, 0, log->requests.size(), &site))
            return show_request(state, *log, stepping, *number);
        state.selection = {.thread = place_of(example.thread, shape)};
        state.view.hardware.access = example.number;
        state.cursor.time.reset();
    };
}

/// The list is no higher than `room`.
ListLayout lay_out_list(const Style& style, const RequestChoice& choice, float room) {
    const float size = room >= style.px(110) ? 13 : 11, row = style.text_size(size) * 1.45F;
    const std::size_t wanted = std::max<std::size_t>(sites_of(choice).size() + 2, 4);
    return {std::min(wanted, static_cast<std::size_t>(room / row)), row, size};
}

/// The kernel's accesses, with the launch's totals for each.
void draw_list(Sketch& sketch, const RequestChoice& choice, const ListLayout& layout, Rect area) {
    const Style& style = sketch.style;
    const Theme& theme = style.theme;
    Sites sites = sites_of(choice);
    const std::size_t all = sites.size(), rows = layout.rows;
    const float height = layout.row_height, size = layout.text_size;
    if (sites.empty() || rows < 2) return;
    const MemorySpace space = sites[0]->site.space;
    const bool mixed = std::ranges::any_of(sites, [space](const auto* each) { return each->site.space != space; });
    const bool summed = !mixed && all > 1 && rows >= std::min<std::size_t>(all + 2, 5);
    keep_most_instructive(sites, rows - (summed ? 2 : 1), choice.request().site);

    std::string scope = choice.sample->whole ? "Whole launch" : "In " + counted(choice.sample->blocks, "block");
    if (sites.size() < all) scope += fmt::format(", {} of {}", sites.size(), all);
    const std::array<std::string, 5> titles = {scope, "requests",
                                               mixed ? "turns" : fmt::format("{}s", model::unit_word(space)), "each",
                                               space == MemorySpace::Global ? "bytes used" : ""};
    const auto cells = list_cells(area.cut_top(height), style);
    for (std::size_t i = 0; i < titles.size(); ++i)
        write(sketch.drawing, style, cells.at(i), style.muted(titles.at(i)), size, i == 0 ? Align::Left : Align::Right);
    const auto rule = [&] {
        sketch.drawing.line({{area.left, area.top}, {area.right, area.top}}, theme.border, style.px(1));
    };
    rule();
    for (const model::SiteCounters* each : sites) {
        const Rect row = area.cut_top(height);
        const std::string name = fmt::format("line {}: {}", each->site.line, site_text(*each));
        if (each->site == choice.request().site) sketch.drawing.fill(row, theme.highlight, style.px(3));
        draw_totals(sketch, choice, row, style.plain(name), each->site.space, each->totals, size);
        sketch.hotspots.push_back({row, "Show " + name, show_site(choice, *each)});
    }
    if (!summed) return;
    rule();
    draw_totals(sketch, choice, area.cut_top(height), style.bold("all"), space,
                totals_of(choice.sample->counters, space), size);
}

std::string warp_text(const RequestChoice& choice) {
    const run::Outcome& outcome = *choice.frame.outcome;
    const WarpPlace& place = choice.log->place;
    return fmt::format("warp {} of block {}", place.warp,
                       index_text(index_of(place.block, outcome.shape().grid), outcome.launch_text().dimensions));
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

u64 element_size(const Array& array, const model::Request& request) {
    return array.type.bytes != 0 ? array.type.bytes : request.site.bytes;
}

constexpr u64 most_map_rows = 64, most_map_columns = 66;
constexpr u64 least_folded = 256;  ///< elements; the map of a shorter 1D array says nothing

/// Where a window of `size` begins among `all`, to hold as much as it can of `first` to `last`.
u64 window_start(u64 first, u64 last, u64 size, u64 all) { return last < size ? 0 : std::min(first, all - size); }

}  // namespace

std::shared_ptr<const Diagram> without_request(const RequestChoice& choice) {
    if (choice.number) return nullptr;
    const Family family = choice.log->family;
    const char* const memory = family == Family::Sectors ? "global memory" : "shared or constant memory";
    if (!choice.log->requests.empty()) {
        return remark(
            fmt::format("So far, {} has not used {}. Step on to see its first access.", warp_text(choice), memory),
            controls_for(choice));
    }
    const bool others_do = std::ranges::any_of(choice.sample->counters, [family](const model::SiteCounters& each) {
        return family_of(each.site.space) == family;
    });
    if (others_do)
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

Colour RequestDiagram::hue(const Theme& theme) const {
    return block_colour(choice.frame, choice.log->place.block, theme);
}

std::optional<u32> RequestDiagram::selected_lane() const {
    if (!choice.frame.selection.thread) return std::nullopt;
    const u64 lane =
        launch_rank(*choice.frame.selection.thread, choice.frame.outcome->shape()) - choice.log->place.first_thread;
    if (lane >= warp_size || !has_lane(choice.log->place.lanes, static_cast<u32>(lane))) return std::nullopt;
    return static_cast<u32>(lane);
}

std::optional<u32> RequestDiagram::selected_active_lane() const {
    const std::optional<u32> lane = selected_lane();
    return lane && has_lane(request.lanes, *lane) ? lane : std::nullopt;
}

std::function<void(scene::State&)> RequestDiagram::choosing_lane(u32 lane) const {
    return [choose = choosing_thread(choice.frame, u64{choice.log->place.first_thread} + lane),
            number = *choice.number](scene::State& state) {
        choose(state);
        state.view.hardware.access = static_cast<u32>(number);
    };
}

u64 RequestDiagram::element_index(u64 address) const {
    return model::offset_in(address) / element_size(choice.log->arrays[model::array_in(address)], request);
}

std::string RequestDiagram::element_text(u64 address) const {
    const Array& array = choice.log->arrays[model::array_in(address)];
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
        return style.width(std::to_string(element_index(address)), Font::Text, style.text_size(11)) <=
               width - style.px(1);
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

void RequestDiagram::draw_heading(Sketch& sketch, Rect row) const {
    const Theme& theme = sketch.style.theme;
    const std::string& name = choice.log->arrays[request.site.array].name;
    const Operation operation = request.site.operation;
    const char* const verb = operation == Operation::Read    ? "loads from"
                             : operation == Operation::Write ? "stores to"
                                                             : "runs an atomic on";
    const std::string what =
        fmt::format("{} {} {} ", choice.earlier ? "Earlier, line" : "Line", request.site.line, verb);
    for (const Run& run : {sketch.style.bold(what),
                           name.empty() ? sketch.style.bold("no array") : Run{name, Font::CodeBold, theme.accent}}) {
        const float width = sketch.style.width(run.text, run.font, sketch.style.text_size(15));
        write(sketch.drawing, sketch.style, row.cut_left(std::min(width + 1, row.width() * 0.6F)), run, 15);
    }
    row.cut_left(sketch.style.px(10));
    write(sketch.drawing, sketch.style, row,
          sketch.style.muted(fmt::format("{}, {} a lane", warp_text(choice), counted(request.site.bytes, "byte"))), 13);
}

void RequestDiagram::draw_lanes(Sketch& sketch, const Rect& row) const {
    using picture::CellState;
    const Style& style = sketch.style;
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
        cell_marks(sketch.drawing, code, cell, style.theme);
        write_if_room(sketch.drawing, style, slot, {std::to_string(lane), Font::Text, look_of(code, style.theme).label},
                      slot.width() < style.px(24) ? 11 : 13);
        const u64 thread = u64{warp.first_thread} + lane;
        const std::string does = hidden    ? ""
                                 : active  ? ": " + element_text(request.addresses[lane])
                                 : blocked ? ": out of bounds or misaligned, so it was blocked"
                                           : ": takes no part";
        sketch.hotspots.push_back(
            {slot, fmt::format("Lane {}, {}{}", lane, thread_text(thread, shape), does), choosing_lane(lane)});
    }
    if (const auto lane = selected_lane())
        sketch.drawing.outline(across(row, *lane, *lane + 1, warp_size), style.theme.accent, style.px(3), style.px(2));
}

void RequestDiagram::draw_wires(Sketch& sketch, const Rect& area, const std::function<Point(u32)>& end_of) const {
    const auto wire = [&](u32 lane, Colour colour, float units) {
        const Point start = {across(area, lane, lane + 1, warp_size).centre().x, area.top};
        sketch.drawing.line({start, end_of(lane)}, colour, sketch.style.px(units));
    };
    for (const u32 lane : EachLane(request.lanes)) wire(lane, sketch.style.theme.frame, 1);
    if (const auto lane = selected_active_lane()) wire(*lane, sketch.style.theme.accent, 2.4F);
}

bool RequestDiagram::has_map() const {
    if (choice.frame.view.hidden || addresses.empty() || request.site.space == MemorySpace::Constant) return false;
    const Array& array = choice.log->arrays[model::array_in(addresses[0])];
    if (model::array_in(addresses.back()) != model::array_in(addresses[0]) || array.elements() < 2) return false;
    return array.extents.size() > 1 || (request.site.space == MemorySpace::Shared && array.elements() >= least_folded);
}

/// The array that the request is aimed at, in its own shape, with the elements in use.
void RequestDiagram::draw_map(Sketch& sketch, Rect area) const {
    const Style& style = sketch.style;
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
    if (style.width(title, Font::Code, style.text_size(11)) > area.width()) title = name;
    const Rect caption = area.cut_top(style.text_size(12) * 1.45F);
    write(sketch.drawing, style, caption, {title, Font::Code, style.theme.muted}, 12);
    const float pitch =
        std::min({area.width() / static_cast<float>(wide), area.height() / static_cast<float>(high), style.px(22)});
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
        const Colour colour = map_colour(model::model_address(number, index * array.type.bytes), style.theme);
        if (colour.a != 0) sketch.drawing.fill(cell, colour);
        if (in_use) sketch.drawing.fill(cell.inset(pitch < style.px(5) ? 0 : pitch / 7), style.theme.ink, pitch / 3);
    }
    sketch.drawing.outline(whole(map.inset(1)), style.theme.frame, 0, style.px(1));
    const char* const shade = request.site.space == MemorySpace::Shared ? "shade: the bank" : "shade: moved with them";
    sketch.hotspots.push_back({map, fmt::format("The array. Dots: elements in use; {}.", shade)});
    area.top = map.bottom + style.px(3);
    if (area.height() < style.text_size(11) * 2.8F || area.width() < style.text_size(11) * 12) return;
    for (const char* const text : {"dots: elements in use", shade})
        write(sketch.drawing, style, area.cut_top(style.text_size(11) * 1.4F), style.muted(text), 11);
}

std::vector<Hotspot> RequestDiagram::draw(Drawing& drawing, const Style& style, Rect area) const {
    Sketch sketch = {drawing, style};
    const Theme& theme = style.theme;
    const bool hidden = choice.frame.view.hidden, wide = area.width() >= style.px(760);
    const float height = area.height();
    draw_heading(sketch, area.cut_top(style.text_size(15) * 1.4F));
    if (height > style.px(420)) area.cut_top(style.px(6));
    std::vector<Headline> figures = headlines(theme);
    for (Headline& figure : figures) {
        if (hidden) figure = {"?", figure.name};
    }
    draw_headlines(drawing, style, area, figures);

    const ListLayout list = lay_out_list(style, choice, std::max(height * 0.26F, style.px(64)));
    Rect foot = area.cut_bottom(list.row_height * static_cast<float>(list.rows));
    area.cut_bottom(style.px(height > style.px(420) ? 12 : 2));
    if (has_map() && wide) {
        const Rect side =
            area.cut_right(std::min(area.width() * 0.23F, std::max(area.height() - style.px(54), style.px(96))));
        area.cut_right(style.px(18));
        draw_map(sketch, side);
    } else if (has_map() && foot.width() >= style.px(520)) {
        Rect corner = foot.cut_right(style.px(96));
        corner.top -= style.text_size(12) * 1.6F;  // beside the key too
        foot.cut_right(style.px(14));
        draw_map(sketch, corner);
    }
    draw_list(sketch, choice, list, foot.cut_left(style.px(820)));

    std::vector<KeyEntry> entries = hidden ? std::vector<KeyEntry>() : key(theme);
    if (!hidden && (choice.log->place.lanes & ~request.lanes & ~request.blocked) != 0)
        entries.push_back({"idle lane", theme.masked, KeyEntry::Kind::Hatched});
    if (!hidden && request.blocked != 0) entries.push_back({"blocked", theme.outside});
    const float right = area.right;
    if (has_map() && !wide) area.cut_right(style.px(110));
    draw_key(drawing, style, area, entries);
    area.right = right;

    Rect gutter = area.cut_left(style.text_size(11) * 3.4F);
    const float lane_height = std::clamp(area.width() / warp_size, style.text_size(11) * 1.6F, style.text_size(11) * 3);
    write(drawing, style, gutter.cut_top(lane_height), style.muted("lane"), 11);
    draw_lanes(sketch, area.cut_top(lane_height));
    if (hidden) {
        write_if_room(drawing, style, area, {"?", Font::TextBold, theme.muted}, 48);
    } else if (addresses.empty()) {
        write(drawing, style, area, style.muted("Every lane's access was blocked."), 14, Align::Centre);
    } else {
        draw_memory(sketch, gutter, area);
    }
    return std::move(sketch.hotspots);
}

}  // namespace gridlens::views::requests
