#include "app/picture/block_card.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>
#include <span>

#include "app/picture/card_box.h"

namespace gridlens::picture {
namespace {

struct Chip {
    std::string text;
    Colour fill, stroke, ink;
};

/// The least size for the numbers in chips.
float least_chip_size(const Style& style) { return std::max(style.px(9.5F), style.smallest_text); }

/// The text size at which this many chips fill the width.
float chip_size(const std::vector<Chip>& chips, u64 columns, float width, const Style& style) {
    float widest = style.measure("00", Font::Text);
    for (const Chip& chip : chips) widest = std::max(widest, std::min(style.measure(chip.text, Font::Text), 4.5F));
    return width / (static_cast<float>(columns) * (widest + (style.sparse ? 0.25F : 0.45F)));
}

/// `columns` where they fit, or else a half, a quarter, ... of that.
u64 fitting_columns(const std::vector<Chip>& chips, u64 columns, float width, const Style& style) {
    while (columns > 1 && chip_size(chips, columns, width, style) < least_chip_size(style))
        columns = ceil_div(columns, 2);
    return columns;
}

/// A grid of equal chips, in as many of these columns as fit. Gives its height.
float draw_chips(Drawing& drawing, Spot spot, const std::vector<Chip>& chips, u64 columns, float largest_size,
                 const Style& style) {
    columns = fitting_columns(chips, columns, spot.width, style);
    const float filling = chip_size(chips, columns, spot.width, style);
    const float size = std::max(std::min(filling, largest_size), style.smallest_text);
    const float full = spot.width / static_cast<float>(columns);
    const float pitch = std::min(full, size * (full / filling + 1.15F));
    const float height = std::round(size * (style.sparse ? 1.35F : 1.65F));
    for (std::size_t i = 0; i < chips.size(); ++i) {
        const std::size_t row = i / columns;
        const float x = spot.corner.x + static_cast<float>(i % columns) * pitch;
        const float y = spot.corner.y + size * 0.2F + static_cast<float>(row) * height;
        const Rect rect = {std::round(x) + 0.5F, std::round(y) + 0.5F, std::round(x + pitch) - 1.5F,
                           std::round(y + height) - 1.5F};
        drawing.emplace_back(Box{rect, chips[i].fill, chips[i].stroke, size * 0.25F});
        put(drawing, style, {shortened(style, {chips[i].text}, size, rect.width()), Font::Text, chips[i].ink}, size,
            rect.centre(), Align::Centre);
    }
    return static_cast<float>(ceil_div(chips.size(), columns)) * height + size * 0.4F;
}

/// On a slide, the block's shared memory gets the room: its warps are only counted, on the title's line.
void write_warps(Drawing& drawing, CardBox& box, const Run& title, const BlockState& block, const Style& style) {
    const Theme& theme = style.theme;
    struct Kind {
        WarpStatus status;
        const char* words;
        Chip look;
    };
    const std::array<Kind, 5> kinds = {{
        {WarpStatus::Running, "running", {"", theme.accent, {}, theme.on_accent}},
        {WarpStatus::AtBarrier, "at the barrier", {"", theme.warning_wash, theme.warning, theme.warning}},
        {WarpStatus::Ready, "ready", {"", theme.highlight, {}, theme.ink}},
        {WarpStatus::NotStarted, "not started", {"", {}, theme.border, theme.muted}},
        {WarpStatus::Finished, "finished", {"", theme.idle, {}, theme.muted}},
    }};
    std::vector<Chip> chips;
    for (const WarpState& warp : block.warps) {
        chips.push_back(std::ranges::find(kinds, warp.status, &Kind::status)->look);
        chips.back().text = std::to_string(chips.size() - 1);
    }
    std::vector<Run> words = {style.muted("Warps: ")};
    for (const Kind& kind : kinds) {
        const auto count = std::ranges::count(block.warps, kind.status, &WarpState::status);
        if (count == 0) continue;
        if (words.size() > 1) words.back().text += ", ";
        const bool waits = kind.status == WarpStatus::AtBarrier;
        words.push_back({fmt::format("{} {}", count, kind.words), waits ? Font::TextBold : Font::Text,
                         waits ? theme.warning : theme.muted});
    }
    if (style.sparse && !block.shared.empty()) {
        words[0].text.insert(0, "   ");
        words.insert(words.begin(), title);
        return box.write(words, style.text_size(13));
    }
    box.write({title}, style.text_size(15));
    box.write(words, style.text_size(13));
    box.skip(draw_chips(drawing, {{box.left(), box.y()}, box.width()}, chips, 8, style.text_size(13), style));
}

struct SharedChips {
    std::vector<Run> title;
    std::vector<Chip> chips;
    u64 columns = 0;
    bool has_rows = false;  ///< `columns` is the array's own
};

SharedChips chips_of(const SharedArray& array, const run::Frame& frame, const Style& style) {
    const Theme& theme = style.theme;
    constexpr std::size_t most_shown = 256;
    std::set<i64> touched;
    for (const LaneState& lane : frame.moment()->block->lanes) {
        for (const Access& access : lane.accesses) {
            if (access.array == array.name && access.operation != Operation::Read) touched.insert(access.index);
        }
    }
    // Of a large array, the page that is being written.
    const auto lowest = static_cast<std::size_t>(touched.empty() ? 0 : *touched.begin());  // huge if negative
    const std::size_t first = lowest < array.values.size() ? lowest / most_shown * most_shown : 0;
    const std::size_t end = std::min(first + most_shown, array.values.size());
    std::vector<Chip> chips;
    for (std::size_t i = first; i < end; ++i) {
        const auto& value = array.values[i];
        const std::string text = !value ? "" : frame.view.hidden ? "?" : *value;
        Chip chip = value ? Chip{text, theme.idle, {}, theme.ink} : Chip{text, {}, theme.border, theme.ink};
        // At a coarser grain, the last line of the last warp is only a part of the step.
        if (frame.cursor.grain == scene::Grain::Line && touched.contains(static_cast<i64>(i)))
            chip = {text, theme.accent, {}, theme.on_accent};
        chips.push_back(std::move(chip));
    }
    const std::string extents = array.extents.empty() ? "" : fmt::format("[{}]", fmt::join(array.extents, "]["));
    const std::string part = chips.size() == array.values.size() ? "" : fmt::format(" {} to {}", first, end - 1);
    const Run name = style.code(style.sparse ? array.name + extents
                                             : fmt::format("__shared__ {} {}{}", array.type, array.name, extents));
    const bool has_rows = array.extents.size() > 1;
    return {{style.muted(style.sparse ? "shared " : ""), name, style.muted(part)},
            std::move(chips),
            has_rows ? array.extents.back() : 16,
            has_rows};
}

/// Two arrays stand side by side where both keep their shape, as the tiles of a product do.
void write_shared(Drawing& drawing, CardBox& box, const std::vector<SharedChips>& arrays, const Style& style) {
    const float gap = style.px(8), half = (box.width() - gap) / 2, least = style.text_size(10);
    const auto is_narrow = [&](const SharedChips& array) {
        return chip_size(array.chips, array.columns, half, style) >= least_chip_size(style) &&
               width_of(style, array.title, least) <= half;
    };
    const auto draw = [&](const SharedChips& array, float left, float width, float largest_size) {
        std::vector<Run> title = array.title;
        if (const u64 columns = fitting_columns(array.chips, array.columns, width, style);
            array.has_rows && columns < array.columns)
            title.push_back(style.muted(fmt::format("  wrapped at {}", columns)));
        const float size = size_to_fit(style, title, style.text_size(13), least, width);
        const float top = flow(drawing, style, title, size, {left, box.y()}, width + 0.5F);
        return top +
               draw_chips(drawing, {{left, box.y() + top}, width}, array.chips, array.columns, largest_size, style);
    };
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const bool paired = i + 1 < arrays.size() && is_narrow(arrays[i]) && is_narrow(arrays[i + 1]);
        float size = style.sparse ? least_chip_size(style) * 1.1F : style.text_size(13);
        for (const SharedChips& array : std::span(arrays).subspan(i, paired ? 2 : 0))
            size = std::min(size, chip_size(array.chips, array.columns, half, style));
        const float height = draw(arrays[i], box.left(), paired ? half : box.width(), size);
        box.skip(paired ? std::max(height, draw(arrays[++i], box.left() + half + gap, half, size)) : height);
    }
}

}  // namespace

bool shows_block(const run::Frame& frame) {
    return frame.stop && frame.stop->moment.block && frame.cursor.grain >= scene::Grain::Barrier;
}

float draw_block(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot) {
    if (!shows_block(frame)) return 0;
    const BlockState& block = *frame.moment()->block;
    const run::Outcome& outcome = *frame.outcome;
    CardBox box(drawing, style, spot);
    const std::string index =
        index_text(index_of(block.tick.block, outcome.shape().grid), outcome.launch_text().dimensions);
    write_warps(drawing, box, {"blockIdx " + index, Font::CodeBold, style.theme.block_index}, block, style);
    std::vector<SharedChips> arrays;
    arrays.reserve(block.shared.size());
    for (const SharedArray& array : block.shared) arrays.push_back(chips_of(array, frame, style));
    write_shared(drawing, box, arrays, style);
    return box.close();
}

}  // namespace gridlens::picture
