#include "app/views/cpu/chip_plans.h"

#include <cmath>

namespace gridlens::views {
namespace {

Colour control_colour(const Theme& theme) { return blend(theme.thread_index, theme.paper, 0.35F); }
Colour cache_colour(const Theme& theme) { return blend(theme.block_index, theme.paper, 0.62F); }
Colour alu_colour(const Theme& theme) { return blend(theme.good, theme.paper, 0.12F); }

/// `count` tiles, in the rows that bring them closest to squares.
std::vector<Rect> tiles(const Rect& area, u32 count, float gap) {
    u32 rows = 1;
    float best = 0;
    for (u32 tried = 1; tried <= count; ++tried) {
        const u64 columns = ceil_div(count, tried);
        const float side =
            std::min(area.width() / static_cast<float>(columns), area.height() / static_cast<float>(tried));
        const float score = side * (columns * tried == count ? 1.4F : 1);
        if (score > best) std::tie(best, rows) = std::pair(score, tried);
    }
    const auto columns = static_cast<u32>(ceil_div(count, rows));
    const auto edge = [gap](float from, float to, u32 at, u32 of) {
        return std::round(std::lerp(from, to + gap, static_cast<float>(at) / static_cast<float>(of)));
    };
    std::vector<Rect> all;
    for (u32 tile = 0; tile < count; ++tile) {
        const u32 x = tile % columns, y = tile / columns;
        all.push_back({edge(area.left, area.right, x, columns), edge(area.top, area.bottom, y, rows),
                       edge(area.left, area.right, x + 1, columns) - gap,
                       edge(area.top, area.bottom, y + 1, rows) - gap});
    }
    return all;
}

/// Draws the die and the cache that all its cores share, and gives the room for the cores.
Rect open_die(Drawing& drawing, const Style& style, Rect area, float cache_share, const char* cache_name) {
    const Theme& theme = style.theme;
    drawing.emplace_back(Box{area, theme.panel, theme.frame, style.px(4), style.px(1.5F)});
    area = area.inset(style.px(4));
    const Rect cache = area.cut_bottom(std::round(area.height() * cache_share));
    drawing.emplace_back(Box{cache, cache_colour(theme)});
    write_if_room(drawing, style, cache, {cache_name, Font::Text, theme.ink}, 13);
    area.cut_bottom(style.px(3));
    return area;
}

}  // namespace

std::vector<KeyEntry> chip_key(const Theme& theme) {
    return {{"control", control_colour(theme)}, {"cache", cache_colour(theme)}, {"ALUs", alu_colour(theme)}};
}

void draw_cpu_plan(Drawing& drawing, const Style& style, Rect area, u32 cores) {
    const Theme& theme = style.theme;
    for (Rect core : tiles(open_die(drawing, style, area, 0.36F, "L3 cache"), cores, std::round(style.px(3)))) {
        const Rect control = core.cut_top(std::round(core.height() * 0.5F)),
                   alus = core.cut_left(std::round(core.width() * 0.4F));
        drawing.emplace_back(Box{control, control_colour(theme)});
        drawing.emplace_back(Box{alus, alu_colour(theme)});
        drawing.emplace_back(Box{core, cache_colour(theme)});
        write_if_room(drawing, style, control, {"control", Font::Text, theme.ink}, 12);
        write_if_room(drawing, style, alus, {"ALU", Font::Text, theme.paper}, 12);
    }
}

std::vector<Rect> draw_gpu_plan(Drawing& drawing, const Style& style, Rect area, u32 count, u64 busy) {
    const Theme& theme = style.theme;
    const Rect room = open_die(drawing, style, area, 0.15F, "L2 cache");
    std::vector<Rect> sms = tiles(room, count, std::round(style.px(room.height() > style.px(140) ? 3 : 1)));
    for (std::size_t sm = 0; sm < sms.size(); ++sm) {
        const auto fill = [&](const Rect& rect, Colour colour) {
            drawing.emplace_back(Box{rect, sm < busy ? colour : blend(colour, theme.panel, 0.75F)});
        };
        Rect rest = sms[sm];
        const float height = rest.height();
        fill(rest.cut_top(std::max(std::round(height * 0.12F), 1.0F)), control_colour(theme));
        fill(rest.cut_bottom(std::round(height * 0.2F)), cache_colour(theme));
        fill(rest, alu_colour(theme));
    }
    return sms;
}

}  // namespace gridlens::views
