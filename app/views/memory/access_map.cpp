// The array that a request is aimed at, in its own shape, with the elements in use.
#include <fmt/format.h>

#include <cmath>

#include "app/views/memory/access_view.h"

namespace gridlens::views::requests {
namespace {

constexpr u64 most_map_rows = 64, most_map_columns = 66;
constexpr u64 least_folded = 256;  ///< elements; the map of a shorter 1D array says nothing

/// Where a window of `size` begins among `all`, to hold as much as it can of `first` to `last`.
u64 window_start(u64 first, u64 last, u64 size, u64 all) { return last < size ? 0 : std::min(first, all - size); }

}  // namespace

bool RequestView::has_map() const {
    if (choice.frame.view.hidden || addresses.empty() || request.site.space == MemorySpace::Constant) return false;
    const Array& array = choice.log->arrays[model::array_in(addresses[0])];
    if (model::array_in(addresses.back()) != model::array_in(addresses[0]) || array.elements() < 2) return false;
    return array.extents.size() > 1 || (request.site.space == MemorySpace::Shared && array.elements() >= least_folded);
}

void RequestView::draw_map(Sketch& sketch, Rect area) const {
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
        if (colour.a != 0) sketch.drawing.emplace_back(picture::Box{cell, colour});
        if (in_use) {
            sketch.drawing.emplace_back(
                picture::Box{cell.inset(pitch < style.px(5) ? 0 : pitch / 7), style.theme.ink, {}, pitch / 3});
        }
    }
    sketch.drawing.emplace_back(picture::Box{whole(map.inset(1)), {}, style.theme.frame, 0, style.px(1)});
    const char* const shade = request.site.space == MemorySpace::Shared ? "shade: the bank" : "shade: moved with them";
    sketch.hotspots.push_back({map, fmt::format("The array. Dots: elements in use; {}.", shade)});
    area.top = map.bottom + style.px(3);
    if (area.height() < style.text_size(11) * 2.8F || area.width() < style.text_size(11) * 12) return;
    for (const char* const text : {"dots: elements in use", shade})
        write(sketch.drawing, style, area.cut_top(style.text_size(11) * 1.4F), {text, Font::Text, style.theme.muted},
              11);
}

}  // namespace gridlens::views::requests
