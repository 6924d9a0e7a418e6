#include "app/picture/fold_planner.h"

#include <fmt/format.h>

#include <cmath>

#include "app/picture/fold_marks.h"
#include "app/picture/rulers.h"

namespace gridlens::picture {
namespace {

// In cells.
constexpr double between_blocks = 0.55, cell_fold = 0.9, tile_fold = 2, between_slices = 2.2, slice_fold = 3.6;

std::vector<i64> kept_along(const Track& track, FoldLevel level) {
    std::vector<i64> indices;
    for (const i64 tile : kept_tiles({&track, 1}, level.tiles))
        std::ranges::copy(kept_cells({&track, 1}, tile, level.cells), std::back_inserter(indices));
    return indices;
}

/// Slices are large, so of those that are alike only the first stays, with the last of all and the pinned ones.
std::vector<i64> kept_slices(const Track& track) {
    std::vector<i64> slices;
    for (const i64 z : kept_along(track, {})) {
        const bool differs =
            slices.empty() || track.axis->hash_at(z + track.lead) != track.axis->hash_at(slices.back() + track.lead);
        if (differs || z + 1 == track.end || std::ranges::count(track.pinned, z) > 0) slices.push_back(z);
    }
    return slices;
}

}  // namespace

FoldPlanner::FoldPlanner(std::vector<FoldableSheet> sheets, const run::Frame& frame, const Focus& focus,
                         const Style& style)
    : sheets_(std::move(sheets)), frame_(frame), style_(style), pinned_(pinned_in(frame, focus, false)) {}

const FoldPlanner::FoldedAxis& FoldPlanner::folded_axis(std::size_t sheet, int axis, FoldLevel level) {
    FoldedAxis& result = axes_[{sheet, axis, level.tiles, level.cells}];
    if (!result.starts.empty()) return result;
    const FoldableSheet& source = sheets_[sheet];
    const Track track = source.track(axis, pinned_);
    const std::vector<i64> indices = kept_along(track, level);
    const double long_fold = level.cells == FoldLevel::all
                                 ? std::max(tile_fold, static_cast<double>(std::min<i64>(track.tile(), 32)) / 6)
                                 : tile_fold;
    const std::vector<i64> slices = axis == 0 ? kept_slices(source.track(2, pinned_)) : std::vector<i64>{0};
    for (std::size_t slice = 0; slice < slices.size(); ++slice) {
        if (slice > 0) result.length += slices[slice] == slices[slice - 1] + 1 ? between_slices : slice_fold;
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const i64 index = indices[i], before = i > 0 ? indices[i - 1] : index;
            const bool new_tile = floor_div(index, track.tile()) != floor_div(before, track.tile());
            if (index > before + 1) result.length += new_tile ? long_fold : cell_fold;
            if (index == before + 1 && new_tile && !source.buffer) result.length += between_blocks;
            result.starts.emplace_back(axis == 0 ? source.column_slot(index, slices[slice]) : source.row_slot(index),
                                       result.length++);
        }
    }
    return result;
}

Rect FoldPlanner::cut_map(Rect& room, std::size_t sheet, bool below) const {
    const Survey& survey = *sheets_[sheet].survey;
    if (survey.axes[2].cells > 1) room.cut_top(ruler_height(style_));  // for the slices' titles
    if (sheet > 0 && survey.marked.empty()) return {};                 // a second map would tell nothing new
    const float line = style_.text_size(13.5F) * 1.35F, gap = style_.px(14);
    if (!below) {
        const float words = map_words_width(sheets_[sheet], frame_, style_);
        const Rect map = room.cut_right(std::max(words, std::min(room.width() * 0.25F, room.height() / 2)));
        room.cut_right(gap);
        return map;
    }
    const bool is_flat = survey.axes[0].cells > 8 * survey.axes[1].cells;
    if (room.height() < (survey.axes[1].cells == 1 ? 3.0F : 5.0F) * line) return {};
    const Rect map = room.cut_bottom(std::max(2 * line, is_flat ? 0 : room.height() * 0.22F));
    room.cut_bottom(gap * 0.7F);
    return map;
}

bool FoldPlanner::numbers_threads(std::size_t sheet, const Choice& choice) const {
    const auto is_whole = [](FoldLevel level) { return level.cells == FoldLevel::all; };
    return !sheets_[sheet].buffer && !choice.labelled && !std::ranges::all_of(choice.levels, is_whole);
}

Rect FoldPlanner::cells_room(Rect room, std::size_t sheet, const Choice& choice) const {
    cut_map(room, sheet, choice.maps_below);
    if (numbers_threads(sheet, choice)) {
        room.cut_bottom(ruler_size(style_) * 1.3F);
        room.cut_right(ruler_size(style_) * 1.6F);
    }
    return room.inset(style_.px(3));
}

double FoldPlanner::scale_in(std::span<const Rect> rooms, const Choice& choice) {
    const std::array<FoldLevel, 2>& levels = choice.levels;
    constexpr u64 longest_whole_tile = 64;
    double scale = 1e9;
    for (std::size_t sheet = 0; sheet < sheets_.size(); ++sheet) {
        const Rect room = cells_room(rooms[sheet], sheet, choice);
        for (const int axis : {0, 1}) {
            const AxisSurvey& along = sheets_[sheet].survey->axes.at(axis);
            if (levels.at(axis).cells == FoldLevel::all && std::min(along.tile, along.cells) > longest_whole_tile)
                return 0;
            const float pixels = axis == 0 ? room.width() : room.height();
            scale = std::min(scale, pixels / folded_axis(sheet, axis, levels.at(axis)).length);
        }
    }
    return std::max(std::floor(scale), 0.0);
}

FoldPlanner::Choice FoldPlanner::choose(std::span<const Rect> rooms, double largest_cell) {
    const Choice right = choose(rooms, largest_cell, false), below = choose(rooms, largest_cell, true);
    // In a wide room, a map below is tiny and leaves the sides empty, so the cells must gain much by it.
    const bool is_wide = rooms[0].width() > 1.5F * rooms[0].height();
    const double least_gain = sheets_[0].survey->axes[1].cells == 1 ? 0 : is_wide ? 1.6 : 1.1;
    return below.score >= right.score * least_gain ? below : right;
}

FoldPlanner::Choice FoldPlanner::choose(std::span<const Rect> rooms, double largest_cell, bool maps_below) {
    constexpr int all = FoldLevel::all;
    const Dim3 block = frame_.outcome->shape().block;
    const bool is_1d = frame_.outcome->launch_text().dimensions == 1;
    const std::string last_thread =
        is_1d ? std::to_string(block.x - 1) : fmt::format("{},{}", block.x - 1, block.y - 1);
    const float labelled = style_.smallest_text * std::max(style_.measure(last_thread, Font::Text) / 0.9F, 2.0F);
    constexpr float least_whole = 10;  // pixels, in which the shapes of faults can still be told apart
    // Whole blocks are the plainest picture. The first way of folding that gives cells of its size is taken.
    struct Way {
        FoldLevel level;
        float least_cell, worth;
    };
    const auto ways = std::to_array<Way>({{{2, all}, style_.px(13), 1},
                                          {{1, all}, std::max(style_.px(8), least_whole + 1), 1},
                                          {{1, 2}, labelled, 0.3F},
                                          {{1, 1}, labelled, 0.3F},
                                          {{0, all}, std::max(style_.px(5.5F), least_whole), 0.9F},
                                          {{0, 1}, labelled, 0.3F},
                                          {{1, 1}, style_.px(13), 0.25F},
                                          {{0, 1}, style_.px(13), 0.2F},
                                          {{0, 0}, 0, 0.12F}});
    Choice choice = {.maps_below = maps_below};
    for (const auto& [level, least_cell, worth] : ways) {
        choice.levels = {level, level};
        choice.labelled = least_cell >= labelled;
        choice.scale = std::min(scale_in(rooms, choice), largest_cell);
        choice.score = choice.scale * worth;
        if (choice.scale >= std::min<double>(std::max(least_cell, smallest_shape + 1), largest_cell)) break;
    }

    // An axis that has room to spare shows more.
    constexpr int most_tiles = 3, most_cells = 3;
    for (FoldLevel& level : choice.levels) {
        const auto try_level = [&](FoldLevel more) {
            const FoldLevel old = std::exchange(level, more);
            if (scale_in(rooms, choice) < choice.scale) level = old;
        };
        try_level({level.tiles, std::max(level.cells, 1)});
        try_level({std::max(level.tiles, 1), level.cells});
        try_level({level.tiles, all});
        for (int cells = level.cells + 1; cells <= most_cells; ++cells) try_level({level.tiles, cells});
        // More blocks that are folded within would only add dots.
        for (int tiles = level.tiles + 1; tiles <= most_tiles && level.cells == all; ++tiles) try_level({tiles, all});
        choice.score *= std::pow(1.15, std::min(level.tiles, 2));
    }
    return choice;
}

void FoldPlanner::fold(Pane& pane, std::size_t sheet, std::span<const Rect> rooms, const Choice& choice) {
    const auto cell = static_cast<float>(choice.scale);
    const auto bands = [&](int axis) {
        // Sheets whose rooms start level start level themselves, and the longest is in the middle of its room.
        const auto start_of = [&](const Rect& room) { return axis == 0 ? room.left : room.top; };
        double origin = 1e9;
        for (std::size_t other = 0; other < sheets_.size(); ++other) {
            if (start_of(rooms[other]) != start_of(rooms[sheet])) continue;
            const Point middle = cells_room(rooms[other], other, choice).centre();
            origin = std::min(origin, (axis == 0 ? middle.x : middle.y) -
                                          folded_axis(other, axis, choice.levels.at(axis)).length * cell / 2);
        }
        const FoldedAxis& folded = folded_axis(sheet, axis, choice.levels.at(axis));
        std::vector<Band> result;
        result.reserve(folded.starts.size());
        for (const auto& [slot, start] : folded.starts)
            result.push_back(
                band_within(slot, static_cast<float>(std::round(origin + start * cell)), cell, gutter_for(cell)));
        return result;
    };
    pane.sheet = std::make_shared<Sheet>(sheets_[sheet].sheet_in(frame_));
    pane.bands = {1, bands(0), bands(1)};
    pane.lens = placed_lens(pane.bands, cell, style_.px(4));
    Rect room = rooms[sheet];
    pane.folding = {sheets_[sheet], cut_map(room, sheet, choice.maps_below), numbers_threads(sheet, choice)};
}

}  // namespace gridlens::picture
