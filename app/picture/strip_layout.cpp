#include "app/picture/strip_layout.h"

#include <cmath>

#include "app/picture/fold_marks.h"
#include "app/picture/labels.h"
#include "app/picture/rulers.h"

namespace gridlens::picture {
namespace {

struct StripRow {
    FoldableSheet source;
    std::shared_ptr<const Sheet> sheet;
    /// Each of its tiles stands under the block of the same number. A few totals or bins have no such tie.
    bool tied = true;
    bool starts_at_thread_0 = true;
};

/// How many elements in a row belong to one block, as the record has it; none if one block owns all the first ones.
std::optional<u32> elements_per_block(const Store& cells, const LaunchShape& shape) {
    constexpr u64 most_per_thread = 32;
    const u64 block = shape.block.count(), count = cells.bytes() / sizeof(ElementCell);
    std::vector<u64> borders;
    std::optional<u64> last_block;
    for (u64 first = 0; first < std::min(count, 2 * most_per_thread * block) && borders.size() < 2;) {
        for (const ElementCell& cell : cells.cells<ElementCell>(first, std::min(count - first, first + 3 * block))) {
            if (cell.touched() && last_block && *last_block != cell.owner() / block) borders.push_back(first);
            if (cell.touched()) last_block = cell.owner() / block;
            ++first;
        }
    }
    if (borders.empty()) return std::nullopt;
    // The first border may be moved by a halo, or by a last block that is not full.
    const u64 size = borders.size() > 1 ? borders[1] - borders[0] : borders[0];
    const bool near_multiple = borders.size() == 1 && 2 * size > block;
    if (near_multiple) return static_cast<u32>((size + block / 2) / block * block);
    const bool covers = size * shape.grid.count() * 2 > count;
    return size >= block || covers ? std::optional(static_cast<u32>(size)) : std::nullopt;
}

std::optional<StripRow> buffer_row(const run::Frame& frame, std::size_t buffer, const StageOptions& options) {
    if (memory_extent(frame, buffer).shape.size() != 1) return std::nullopt;
    const LaunchShape& shape = frame.outcome->shape();
    const Store& cells = *frame.outcome->record.cells.elements[buffer];
    const u64 count = cells.bytes() / sizeof(ElementCell);
    if (count == 0) return std::nullopt;
    const auto per_block = shape.grid.x > 1 ? elements_per_block(cells, shape) : std::nullopt;
    auto source = foldable_memory(frame, buffer, {per_block.value_or(shape.block.x)}, options.find_tile_changes);
    if (!source && per_block) source = foldable_memory(frame, buffer, shape.block, options.find_tile_changes);
    if (!source) return std::nullopt;
    const auto is_owned_in_line = [&](u64 index) {
        const auto cell = cells.cell<ElementCell>(index);
        return !cell.touched() || cell.owner() == index;
    };
    return StripRow{*source, std::make_shared<Sheet>(source->sheet_in(frame)),
                    per_block || 2 * count > shape.threads() || is_owned_in_line(count - 1), is_owned_in_line(0)};
}

/// The cells that stay in view in one tile, of the rows whose tiles have one size. Those rows share their columns.
struct CellGroup {
    std::vector<std::size_t> rows;
    std::vector<i64> indices;
    float label_width = 0;  ///< of the widest label, at size 1
    int folds = 0;
};

struct StripTile {
    i64 number = 0;
    bool after_fold = false;
    std::vector<CellGroup> groups;
};

enum class Labelled : u8 { All, Threads, None };

/// The widths of a strip's parts, for one size of labels.
struct StripMetrics {
    float label_size = 0, least_cell = 0, padding = 0, fold = 0, gap = 0;

    float cell_width(const CellGroup& group) const {
        return std::floor(std::max(least_cell, group.label_width * label_size + padding));
    }
    float group_width(const CellGroup& group) const {
        return static_cast<float>(group.indices.size()) * cell_width(group) + static_cast<float>(group.folds) * fold;
    }
    float tile_width(const StripTile& tile) const {
        float width = 0;
        for (const CellGroup& group : tile.groups) width = std::max(width, group_width(group));
        return width;
    }
    float gap_before(const StripTile& tile) const { return tile.after_fold ? fold + 2 * gap : gap; }
    float width(const std::vector<StripTile>& tiles) const {
        float total = -gap;
        for (const StripTile& tile : tiles) total += gap_before(tile) + tile_width(tile);
        return total;
    }
};

StripMetrics strip_metrics(float label_size, bool roomy, const Style& style) {
    const float size = std::max(label_size, style.px(5));
    return {label_size, size * (roomy ? 1.9F : 1.25F), size * (roomy ? 0.7F : 0.3F), std::round(size * 1.1F),
            std::round(std::min(style.px(roomy ? 11 : 8), size))};
}

struct StripPlan {
    std::vector<StripTile> tiles;
    StripMetrics metrics;
    Labelled labelled = Labelled::All;
};

/// Finds how much of some rows can stay in view in a width.
class StripPlanner {
public:
    StripPlanner(std::span<const StripRow> rows, const run::Frame& frame, const Focus& focus, const Style& style,
                 float width)
        : rows_(rows), frame_(frame), style_(style), width_(width) {
        for (const bool generous : {false, true}) {
            const Pinned pinned = pinned_in(frame, focus, generous);
            for (const StripRow& row : rows) tracks_.at(generous ? 1 : 0).push_back(row.source.track(0, pinned));
        }
    }

    /// The first of these that fits: everything; less and less in roomy cells; the least in tight cells.
    std::optional<StripPlan> plan(Labelled labelled) const {
        constexpr int all = FoldLevel::all;
        const bool none = labelled == Labelled::None;
        const StripMetrics tight = strip_metrics(none ? 0 : style_.smallest_text, false, style_);
        const StripMetrics roomy =
            strip_metrics(none ? 0 : std::max(style_.smallest_text, style_.px(12)), true, style_);
        if (auto whole = attempt({all, all}, true, tight, labelled)) return whole;
        constexpr int few_blocks = 6;  // these are all shown before any has more of its cells
        const bool is_short = std::ranges::all_of(
            tracks_[0], [](const Track& track) { return track.end - track.first <= few_blocks * track.tile(); });
        for (const int cells : {7, 3, 1}) {
            if (auto found = is_short ? attempt({few_blocks, cells}, true, roomy, labelled) : std::nullopt)
                return found;
        }
        for (const FoldLevel level :
             {FoldLevel{3, all}, {2, all}, {1, all}, {2, 7}, {1, 7}, {2, 3}, {1, 3}, {2, 1}, {1, 1}}) {
            if (auto found = attempt(level, true, roomy, labelled)) return found;
        }
        for (const bool generous : {true, false}) {
            for (const FoldLevel level : {FoldLevel{1, 1}, {1, 0}, {0, 1}, {0, 0}}) {
                if (auto found = attempt(level, generous, tight, labelled)) return found;
            }
        }
        return std::nullopt;
    }

private:
    float label_width(const CellGroup& group, const std::vector<Track>& tracks, Labelled labelled) const {
        float widest = 0;
        for (const std::size_t row : group.rows) {
            const Sheet& sheet = *rows_[row].sheet;
            if (labelled == Labelled::None || (labelled == Labelled::Threads && sheet.buffer)) continue;
            std::vector<u64> ids;
            for (const i64 index : group.indices) {
                if (index >= tracks[row].first && index < tracks[row].end) ids.push_back(index + sheet.lead);
            }
            widest = std::max(widest, widest_label(sheet, frame_, ids, style_));
            // The cells do not change their widths as the values arrive.
            if (frame_.stop) widest = std::max(widest, widest_label(sheet, {frame_.outcome, frame_.view}, ids, style_));
        }
        return widest;
    }

    std::optional<StripPlan> attempt(FoldLevel level, bool generous, const StripMetrics& metrics,
                                     Labelled labelled) const {
        const std::vector<Track>& tracks = tracks_.at(generous ? 1 : 0);
        const auto most_cells = static_cast<i64>(width_ / metrics.least_cell);
        std::map<i64, std::vector<std::size_t>> by_tile_size;
        for (std::size_t row = 0; row < tracks.size(); ++row) {
            const i64 length = tracks[row].end - tracks[row].first;
            const i64 whole = level.tiles == FoldLevel::all ? length : std::min(length, tracks[row].tile());
            if (level.cells == FoldLevel::all && whole > most_cells) return std::nullopt;
            by_tile_size[tracks[row].tile()].push_back(row);
        }
        StripPlan plan = {.metrics = metrics, .labelled = labelled};
        for (const i64 number : kept_tiles(tracks, level.tiles)) {
            StripTile tile = {number, !plan.tiles.empty() && plan.tiles.back().number + 1 != number};
            for (const auto& [size, rows] : by_tile_size) {
                std::vector<Track> alike;
                for (const std::size_t row : rows) alike.push_back(tracks[row]);
                CellGroup group = {rows, kept_cells(alike, number, level.cells)};
                for (std::size_t i = 1; i < group.indices.size(); ++i)
                    group.folds += group.indices[i] != group.indices[i - 1] + 1 ? 1 : 0;
                tile.groups.push_back(std::move(group));
            }
            plan.tiles.push_back(std::move(tile));
            if (metrics.width(plan.tiles) > width_) return std::nullopt;
        }
        for (StripTile& tile : plan.tiles) {
            for (CellGroup& group : tile.groups) group.label_width = label_width(group, tracks, labelled);
        }
        return metrics.width(plan.tiles) <= width_ ? std::optional(std::move(plan)) : std::nullopt;
    }

    std::span<const StripRow> rows_;
    const run::Frame& frame_;
    const Style& style_;
    float width_;
    std::array<std::vector<Track>, 2> tracks_;  ///< with only what must be pinned, and with all that may be
};

/// Spends the spare width on cells of one width, and then gives them the largest labels that they hold.
void widen(StripPlan& plan, float width, float widest_cell, float largest_label) {
    StripMetrics& metrics = plan.metrics;
    for (StripMetrics wider = metrics; ++wider.least_cell <= widest_cell; metrics = wider) {
        wider.fold = std::max(wider.fold, std::round(wider.least_cell * 0.45F));
        if (wider.width(plan.tiles) > width) break;
    }
    if (metrics.label_size == 0) return;
    float size = std::min(largest_label, metrics.least_cell * 0.5F);
    for (const StripTile& tile : plan.tiles) {
        for (const CellGroup& group : tile.groups)
            size = std::min(size, metrics.cell_width(group) * 0.76F / std::max(group.label_width, 0.1F));
    }
    // The cells keep their widths, so only a strip whose cells all have one width gets larger labels.
    if (size > metrics.label_size) std::tie(metrics.label_size, metrics.padding) = std::pair(std::floor(size), 0.0F);
}

std::vector<Band> columns_of(const StripPlan& plan, const StripRow& row, std::size_t number, float left, float gutter) {
    const StripMetrics& metrics = plan.metrics;
    const Track track = row.source.track(0, {});
    std::vector<Band> columns;
    left -= metrics.gap;
    for (const StripTile& tile : plan.tiles) {
        left += metrics.gap_before(tile);
        for (const CellGroup& group : tile.groups) {
            if (std::ranges::count(group.rows, number) == 0) continue;
            float x = std::round(left);
            for (std::size_t i = 0; i < group.indices.size(); ++i) {
                const i64 index = group.indices[i];
                if (i > 0 && index != group.indices[i - 1] + 1) x += metrics.fold;
                if (index >= track.first && index < track.end)
                    columns.push_back(band_within(row.source.column_slot(index), x, metrics.cell_width(group), gutter));
                x += metrics.cell_width(group);
            }
        }
        left += metrics.tile_width(tile);
    }
    return columns;
}

/// The rows from top to bottom, and the plans for their columns.
struct Strip {
    std::vector<StripRow> rows;    ///< the tied ones first
    std::vector<StripPlan> plans;  ///< one for all the tied rows, and then one for each other row
    std::size_t tied = 0;
    float names = 0;  ///< the width of the buffers' names
};

std::optional<Strip> plan_strip(std::vector<StripRow> rows, const run::Frame& frame, const Focus& focus,
                                const Style& style, float width, Labelled labelled) {
    Strip strip;
    strip.tied = std::ranges::stable_partition(rows, &StripRow::tied).begin() - rows.begin();
    for (const StripRow& row : rows) {
        if (!row.source.buffer) continue;
        const std::string& name = frame.outcome->job().buffers[*row.source.buffer].name;
        const float size = strip_name_size(style);
        strip.names = std::max(strip.names, std::min(style.width(name, Font::CodeBold, size) + size * 0.6F, width / 4));
    }
    for (std::size_t first = 0, end = std::max<std::size_t>(strip.tied, 1); first < rows.size(); first = end++) {
        const auto part = std::span(rows).subspan(first, end - first);
        auto plan = StripPlanner(part, frame, focus, style, width - strip.names).plan(labelled);
        if (!plan) return std::nullopt;
        strip.plans.push_back(std::move(*plan));
    }
    strip.rows = std::move(rows);
    strip.tied = std::max<std::size_t>(strip.tied, 1);
    return strip;
}

/// The other buffers are shown unless they cost the shown one its labels, or there is no height for them.
std::optional<Strip> best_strip(const run::Frame& frame, const Style& style, const StageOptions& options, float width,
                                float row_room) {
    const auto shown = options.memory ? run::shown_buffer(*frame.outcome, frame.view) : std::nullopt;
    std::vector<StripRow> few, all;
    if (options.threads) {
        const auto threads = foldable_threads(frame, options.find_tile_changes);
        if (!threads) return std::nullopt;
        few = all = {{*threads, std::make_shared<Sheet>(threads->sheet_in(frame))}};
    }
    if (shown) {
        const auto row = buffer_row(frame, *shown, options);
        if (!row) return std::nullopt;
        few.push_back(*row);
        const std::vector<std::size_t> buffers = buffers_to_show(frame);
        const bool has_room = static_cast<float>(buffers.size() + 1) * style.smallest_text * 2.2F <= row_room;
        const auto first = std::ssize(all);
        for (const std::size_t buffer : options.others&& has_room ? buffers : std::vector{*shown}) {
            const auto other = buffer == *shown ? row : buffer_row(frame, buffer, options);
            // The arrows lead to the first row, and tell most where they are not straight.
            const bool leads = buffer == *shown && !row->starts_at_thread_0;
            if (other) all.insert(leads ? all.begin() + first : all.end(), *other);
        }
    }
    if (few.empty()) return std::nullopt;
    const Focus focus = options.focus ? *options.focus : focus_of(frame);
    for (const Labelled labelled : {Labelled::All, Labelled::Threads, Labelled::None}) {
        auto strip = plan_strip(all, frame, focus, style, width, labelled);
        if (!strip && few.size() < all.size()) strip = plan_strip(few, frame, focus, style, width, labelled);
        if (strip) return strip;
    }
    return std::nullopt;
}

/// The threads, unless the buffer has a worse fault, or reaches much further, as under a grid-stride loop.
Pane& pane_to_map(Stage& stage) {
    if (!stage.threads || !stage.memory) return stage.threads ? *stage.threads : *stage.memory;
    const Survey &threads = *stage.threads->folding->source.survey, &memory = *stage.memory->folding->source.survey;
    const auto tiles = [](const Survey& survey) { return ceil_div(survey.axes[0].cells, survey.axes[0].tile); };
    const auto worst = [](const Survey& survey) {
        return survey.marked.empty() ? CellState::Empty : survey.marked.back().state;
    };
    return worst(memory) > worst(threads) || tiles(memory) > tiles(threads) * 3 / 2 ? *stage.memory : *stage.threads;
}

}  // namespace

bool lay_out_strip(Stage& stage, const run::Frame& frame, Rect area, const Style& style, const StageOptions& options) {
    if (frame.outcome->launch_text().dimensions != 1 || frame.outcome->summary().refusal) return false;
    const float line = std::max(style.text_size(15) * 1.5F, options.controls_height), ruler = ruler_height(style);
    const float edge = style.px(6);  // for the blocks' outlines
    const float width = area.width() - 2 * edge;
    float fixed = (options.threads ? line + ruler : 0) + (options.memory ? line : 0) + 2 * edge;
    std::optional<Strip> strip = best_strip(frame, style, options, width, area.height() - fixed);
    if (!strip) return false;

    const std::vector<StripRow>& rows = strip->rows;
    const bool has_buffers = rows.back().source.buffer.has_value();
    const bool has_indices = has_buffers && (strip->plans[0].labelled != Labelled::All ||
                                             frame.view.memory_label == scene::MemoryLabel::Value);
    // Heights are in cells: a row with the gap below it, and the arrows.
    constexpr float row_pitch = 1.18F, arrow_length = 0.8F;
    const float cells =
        static_cast<float>(rows.size()) * row_pitch + (options.threads && has_buffers ? arrow_length : 0);
    const float comfortable = cells * style.smallest_text * 1.7F;
    const auto reserve = [&](bool wanted, float height) {
        const bool given = wanted && area.height() - fixed - height >= comfortable;
        fixed += given ? height : 0;
        return given ? height : 0;
    };
    const float indices = reserve(has_indices, ruler);
    const bool hides_tiles = std::ranges::any_of(strip->plans[0].tiles, &StripTile::after_fold);
    const float map = reserve(hides_tiles, style.text_size(13.5F) * 3);
    const float widest_cell = static_cast<float>(options.largest_cell.value_or(style.px(60)));
    float height = std::min((area.height() - fixed) / cells, style.px(54));
    if (height < smallest_shape + 1) return false;
    for (StripPlan& plan : strip->plans) {
        const bool first = &plan == strip->plans.data();
        const StripMetrics& main = strip->plans[0].metrics;
        widen(plan, width - strip->names, first ? widest_cell : main.least_cell,
              first ? std::min(style.px(24), height * 0.5F) : main.label_size);
    }
    const float narrowest = strip->plans[0].metrics.least_cell;
    height = std::floor(std::min(height, std::max(narrowest * 1.4F, style.px(26))));
    const float gutter = gutter_for(std::min(height, narrowest));

    // Of the height that is left over, some parts the rows, and the rest goes above and below.
    const float spare = area.height() - fixed - cells * height,
                gaps = static_cast<float>(rows.size()) / 2 + 1 + arrow_length;
    const float air = std::min(spare / gaps, height * 0.7F);
    area.cut_top(std::floor((spare - air * gaps) * 0.4F));
    const float centring =
        std::floor((width - strip->names - strip->plans[0].metrics.width(strip->plans[0].tiles)) / 2);
    const float left = std::round(area.left + edge + strip->names + centring);
    const auto shown = run::shown_buffer(*frame.outcome, frame.view);
    const auto cut_heading = [&](Pane& pane, float controls) {
        pane.heading = area.cut_top(line);
        pane.controls = pane.heading.cut_right(controls);
    };
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const StripRow& row = rows[i];
        const StripPlan& plan = strip->plans[i < strip->tied ? 0 : i - strip->tied + 1];
        const bool labelled =
            plan.labelled == Labelled::All || (plan.labelled == Labelled::Threads && !row.source.buffer);
        Pane pane = {.sheet = row.sheet, .folding = Folding{.source = row.source, .in_strip = true, .left = left}};
        Folding& folding = *pane.folding;
        folding.label_size = labelled && plan.metrics.label_size <= height ? plan.metrics.label_size : 0;
        if (!row.source.buffer) {
            cut_heading(pane, options.thread_controls);
            area.cut_top(air / 2);
            folding.ruler = area.cut_top(ruler);
            area.cut_top(edge);
        } else if (i == 1 && options.threads) {
            folding.arrows = area.cut_top(arrow_length * (height + air) + edge);
        }
        const float top = std::round(area.top);
        pane.area = area.cut_top(height);
        if (i + 1 == strip->tied) folding.ruler = row.source.buffer ? area.cut_top(indices) : folding.ruler;
        area.cut_top((row_pitch - 1) * height + (row.source.buffer ? air / 2 : 0));
        pane.bands = {
            1, columns_of(plan, row, i < strip->tied ? i : 0, left, gutter), {band_within(0, top, height, gutter)}};
        pane.lens = placed_lens(pane.bands, std::min(height, narrowest), edge);
        if (row.source.buffer && row.source.buffer != shown) {
            stage.others.push_back(std::move(pane));
        } else {
            (row.source.buffer ? stage.memory : stage.threads) = std::move(pane);
        }
    }
    if (stage.memory) cut_heading(*stage.memory, options.memory_controls);
    area.cut_top(air);
    pane_to_map(stage).folding->map = area.cut_top(map);
    return true;
}

}  // namespace gridlens::picture
