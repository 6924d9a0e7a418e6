#include "app/picture/lanes_card.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "app/picture/block_card.h"
#include "app/picture/card_box.h"

namespace gridlens::picture {
namespace {

constexpr std::size_t most_rows = 6, most_sparse_rows = 3;

std::string summary_of(const BlockState& block) {
    const auto count = [&](LaneStatus status) { return std::ranges::count(block.lanes, status, &LaneState::status); };
    const i64 active = count(LaneStatus::Active), waiting = count(LaneStatus::Waiting);
    std::string text = fmt::format("{} lane{} this line", active, active == 1 ? " runs" : "s run");
    if (waiting > 0) text += fmt::format(", {} went the other way", waiting);
    if (const i64 exited = count(LaneStatus::Exited); exited > 0) text += fmt::format(", {} returned", exited);
    return text;
}

}  // namespace

std::string brief_value(const std::string& value, bool is_number) {
    const bool fraction = is_number && value.size() > 6 && value.find('.') != std::string::npos;
    return fraction ? fmt::format("{:.3g}", std::strtod(value.c_str(), nullptr)) : value;
}

std::vector<LaneRow> lane_rows(const BlockState& block, bool hidden, bool sparse) {
    const std::vector<VariableValue>& variables = block.lanes.at(0).variables;
    std::vector<LaneRow> rows;
    for (std::size_t v = 0; v < variables.size(); ++v) {
        LaneRow row = {variables[v].name};
        bool varies = false, says_more = hidden;
        for (u32 lane = 0; lane < warp_size; ++lane) {
            if (v >= block.lanes[lane].variables.size()) continue;
            const VariableValue& value = block.lanes[lane].variables[v];
            row.values.at(lane) = !value.text ? "–" : hidden ? "?" : brief_value(*value.text, value.is_number);
            varies |= value.text && variables[v].text && value.text != variables[v].text;
            says_more |= value.text && value.text != std::to_string(lane);
        }
        if (sparse && !says_more) continue;
        if (varies || !variables[v].is_parameter) rows.push_back(std::move(row));
    }
    // The innermost variables matter most; and on a slide, those that differ between lanes.
    const std::size_t most = sparse ? most_sparse_rows : most_rows;
    const auto is_uniform = [](const LaneRow& row) {
        return std::ranges::all_of(row.values,
                                   [&row](const auto& value) { return value.empty() || value == row.values[0]; });
    };
    while (rows.size() > most) {
        const auto uniform = sparse ? std::ranges::find_if(rows, is_uniform) : rows.end();
        rows.erase(uniform != rows.end() ? uniform : rows.begin());
    }
    return rows;
}

float draw_lanes(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot) {
    if (!shows_block(frame) || frame.cursor.grain != scene::Grain::Line) return 0;
    const BlockState& block = *frame.moment()->block;
    const Theme& theme = style.theme;
    const std::vector<LaneRow> rows = lane_rows(block, frame.view.hidden, style.sparse);
    CardBox box(drawing, style, spot);
    // A slide names the warp at its foot, and needs the heading only to say why some lanes sit out.
    const auto sits_out = [](const LaneState& lane) {
        return lane.status == LaneStatus::Waiting || lane.status == LaneStatus::Exited;
    };
    if (!style.sparse || std::ranges::any_of(block.lanes, sits_out))
        box.write({style.bold(fmt::format("Warp {}  ", block.tick.warp)), style.muted(summary_of(block))},
                  style.text_size(13));

    // As many lanes to a band as there is room for at a size that can be read.
    float name_width = style.measure("lane", Font::Code), widest = style.measure("00", Font::Text);
    for (const LaneRow& row : rows) {
        name_width = std::max(name_width, std::min(style.measure(row.name, Font::Code), 6.0F));
        for (const std::string& value : row.values)
            widest = std::max(widest, std::min(style.measure(value, Font::Text), 5.0F));
    }
    const auto size_for = [&](u32 lanes) {
        const float columns = static_cast<float>(lanes) * (widest + 0.35F), names = name_width + 0.5F;
        return std::min(box.width() / (names + columns), (box.width() - names * style.smallest_words) / columns);
    };
    // The lanes that pad a block's last warp come last, and are not drawn.
    const auto present =
        static_cast<u32>(std::ranges::find(block.lanes, LaneStatus::Absent, &LaneState::status) - block.lanes.begin());
    u32 across = present;
    while (across > 4 && size_for(across) < std::max(style.px(10), style.smallest_text))
        across = std::bit_ceil(across) / 2;
    const float size = std::max(std::min(size_for(across), style.text_size(13)), style.smallest_text);
    const float name_size = std::max(size, style.smallest_words);
    const float height = std::round(style.sparse ? name_size * 1.1F : size * 1.35F);
    const float left = box.left() + (name_width + 0.5F) * name_size;
    const float pitch =
        std::min((box.left() + box.width() - left) / static_cast<float>(across), (widest + 2.5F) * size);

    for (u32 first = 0; first < present; first += across) {
        box.skip(size * 0.3F);
        const float top = box.y();
        const auto middle = [&](std::size_t row) { return top + (static_cast<float>(row) + 0.5F) * height; };
        put(drawing, style, {"lane", Font::Code, theme.muted}, name_size, {box.left(), middle(0)});
        for (std::size_t r = 0; r < rows.size(); ++r) {
            const Run name =
                style.code(shortened(style, {rows[r].name, Font::Code}, name_size, (name_width + 0.2F) * name_size));
            put(drawing, style, name, name_size, {box.left(), middle(r + 1)});
        }
        box.skip(height * static_cast<float>(rows.size() + 1));
        for (u32 lane = first; lane < std::min(first + across, present); ++lane) {
            const LaneState& state = block.lanes[lane];
            const bool active = state.status == LaneStatus::Active;
            const bool bad = std::ranges::any_of(state.accesses, &Access::out_of_bounds);
            const float x = left + static_cast<float>(lane - first) * pitch;
            const Rect column = {std::round(x), top, std::round(x + pitch) - 1, box.y()};
            const float faded = state.status == LaneStatus::Exited ? 0.75F : 0.3F, radius = size * 0.2F;
            const Colour wash =
                active ? blend(theme.card, theme.accent, 0.13F) : blend(theme.masked, theme.masked_wash, faded);
            drawing.fill(column, bad ? theme.bad_wash : wash, radius);
            const Rect head = {column.left, top, column.right, top + height};
            if (active) drawing.fill(head, bad ? theme.outside : theme.accent, radius);
            const Colour number = bad ? rgb(0xffffff) : active ? theme.on_accent : theme.muted;
            put(drawing, style, {std::to_string(lane), Font::Text, number}, size, {column.centre().x, middle(0)},
                Align::Centre);
            for (std::size_t r = 0; r < rows.size(); ++r) {
                const Run value = {shortened(style, {rows[r].values.at(lane)}, size, column.width()), Font::Text,
                                   active ? theme.ink : theme.muted};
                put(drawing, style, value, size, {column.centre().x, middle(r + 1)}, Align::Centre);
            }
        }
    }
    return box.close();
}

}  // namespace gridlens::picture
