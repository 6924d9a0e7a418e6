#include "app/views/memory/access_list.h"

#include <fmt/format.h>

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

}  // namespace

ListLayout lay_out_list(const Style& style, const RequestChoice& choice, float room) {
    const float size = room >= style.px(110) ? 13 : 11, row = style.text_size(size) * 1.45F;
    const std::size_t wanted = std::max<std::size_t>(sites_of(choice).size() + 2, 4);
    return {std::min(wanted, static_cast<std::size_t>(room / row)), row, size};
}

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

}  // namespace gridlens::views::requests
