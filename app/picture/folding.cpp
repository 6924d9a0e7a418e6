#include "app/picture/folding.h"

#include <bit>
#include <set>

#include "app/picture/links.h"

namespace gridlens::picture {
namespace {

constexpr u64 most_shuffled_blocks = 8;

/// Adds the numbers from `from` up to `to` that are in the range from `first` up to `end`.
void keep_range(std::set<i64>& kept, i64 from, i64 to, i64 first, i64 end) {
    for (i64 at = std::max(from, first); at < std::min(to, end); ++at) kept.insert(at);
}

/// A fold of `most` items or fewer would take about as much room as the items.
std::vector<i64> without_short_gaps(const std::set<i64>& kept, i64 most = 1) {
    std::vector<i64> result;
    for (const i64 at : kept) {
        while (!result.empty() && result.back() + 1 < at && at - result.back() - 1 <= most)
            result.push_back(result.back() + 1);
        result.push_back(at);
    }
    return result;
}

/// The positions to keep if cells are taken to repeat every `period` positions. A run shows its period twice.
std::set<i64> kept_with_period(const std::vector<u64>& hashes, i64 period, int level) {
    const i64 size = std::ssize(hashes), margin = std::max<i64>(period, (level + 1) / 2);
    std::set<i64> kept;
    keep_range(kept, 0, level + 1, 0, size);
    for (i64 first = 0, end = 0; first < size; first = end) {
        while (end < size && (end < first + period || hashes[end] == hashes[end - period])) ++end;
        keep_range(kept, first, first + (period > 1 ? std::max(2 * period, margin) : margin), first, end);
        keep_range(kept, end - margin, end, first, end);
    }
    return kept;
}

/// Whether the summary alone says that all of a buffer's elements end in one state.
bool is_uniform(const Sheet& sheet, const LaunchSummary& launch) {
    const BufferSummary& summary = launch.buffers[*sheet.buffer];
    const u64 count = sheet.count;
    if (sheet.fault_flags != 0 || sheet.lattice.tiles * sheet.lattice.tile_cells != count) return false;
    if (!launch.blocks_disjoint && (summary.read > 0 || summary.several_writers > 0)) return false;
    if (summary.written == 0) return summary.read == count;
    return summary.written == count && (summary.several_writers == 0 || summary.several_writers == count);
}

/// Partway through a shuffled order, finished blocks lie all over the grid.
bool is_scattered(const run::Frame& frame) {
    return frame.stop && frame.cursor.order.seed != 0 && frame.outcome->shape().grid.count() > most_shuffled_blocks;
}

void append(Pinned& to, const Pinned& more) {
    to.threads.insert(to.threads.end(), more.threads.begin(), more.threads.end());
    to.elements.insert(to.elements.end(), more.elements.begin(), more.elements.end());
}

/// The first and last lanes of the warp that has just run, or else the first thread of the last block to finish. In a
/// shuffled order no block need be like its neighbours, so each of a few is pinned.
void pin_time(Pinned& pinned, const Moment& moment, const LaunchShape& shape) {
    const u64 size = shape.block.count(), blocks = shape.grid.count();
    for (u64 block = 0; moment.order.seed != 0 && block < std::min(blocks, most_shuffled_blocks); ++block)
        pinned.threads.push_back(block * size);
    if (moment.block) {
        const u64 first = moment.block->tick.block * size, lane = u64{moment.block->tick.warp} * warp_size;
        pinned.threads.insert(pinned.threads.end(), {first + lane, first + std::min(lane + warp_size, size) - 1});
    } else if (const u64 done = blocks_before(moment.order, moment.time.wave, blocks); done > 0) {
        pinned.threads.push_back(block_at(moment.order, static_cast<u32>(done - 1), static_cast<u32>(blocks)) * size);
    }
}

}  // namespace

std::vector<i64> kept_tiles(std::span<const Track> tracks, int level) {
    i64 first = 0, end = 1;
    std::set<i64> starts, kept;
    for (const Track& track : tracks) {
        const i64 lead = track.lead / track.tile(), after = floor_div(track.end - 1, track.tile()) + 1;
        first = std::min(first, floor_div(track.first, track.tile()));
        end = std::max(end, after);
        for (const u64 start : track.axis->run_starts) starts.insert(static_cast<i64>(start) - lead);
        starts.insert({0, after});
        for (const i64 index : track.pinned) kept.insert(floor_div(index, track.tile()));
    }
    for (const i64 start : starts) keep_range(kept, start - (level >= 2 && start < end ? 1 : 0), start + 1, first, end);
    keep_range(kept, 0, level < 2 ? level + 1 : level, first, end);
    keep_range(kept, end - std::max(level, 1), end, first, end);
    return level == 0 ? std::vector(kept.begin(), kept.end()) : without_short_gaps(kept);
}

std::vector<i64> kept_cells(std::span<const Track> tracks, i64 tile, int level) {
    const i64 size = tracks[0].tile();
    i64 first = (tile + 1) * size, end = tile * size;
    for (const Track& track : tracks) {
        const i64 from = std::max(track.first, tile * size), to = std::min(track.end, (tile + 1) * size);
        if (from < to) std::tie(first, end) = std::pair(std::min(first, from), std::max(end, to));
    }
    if (first >= end) return {};
    std::vector<u64> hashes(end - first);
    for (const Track& track : tracks) {
        for (i64 index = first; index < end; ++index) {
            const bool has_cell = index >= track.first && index < track.end;
            hashes[index - first] =
                mix(hashes[index - first] + (has_cell ? track.axis->hash_at(index + track.lead) : 1));
        }
    }
    std::set<i64> kept = kept_with_period(hashes, 1, level);
    constexpr std::size_t few = 8;
    for (const i64 period : {2, 3, 4, 8}) {
        if (kept.size() <= few || level >= end - first) break;
        if (std::set<i64> other = kept_with_period(hashes, period, level); other.size() < kept.size())
            kept = std::move(other);
    }
    for (const Track& track : tracks) {
        for (const i64 index : track.pinned) keep_range(kept, index - first, index - first + 1, 0, end - first);
    }
    std::vector<i64> indices = without_short_gaps(kept, level > 1 ? 3 : 1);
    for (i64& index : indices) index += first;
    return indices;
}

Focus focus_of(const run::Frame& frame) {
    constexpr std::size_t most_links = 3;
    const run::Outcome& outcome = *frame.outcome;
    Focus focus;
    if (const auto& block = frame.selection.block)
        focus.selected.threads.push_back(rank_of(*block, outcome.shape().grid) * outcome.shape().block.count());
    if (frame.selection.element && run::selected_buffer(frame))
        focus.selected.elements.emplace_back(*run::selected_buffer(frame), *frame.selection.element);
    const auto thread = run::focused_thread(frame);
    if (!thread || (frame.view.hidden && !frame.selection.thread)) return focus;
    focus.selected.threads.push_back(*thread);
    if (frame.selection.element || frame.view.hidden) return focus;
    const auto cell = outcome.record.cells.threads->cell<ThreadCell>(*thread);
    if (cell.buffer != 0) focus.selected.elements.emplace_back(cell.buffer - 1, cell.element);
    if (!frame.so_far) return focus;
    // While stepping, the arrow leads to the latest element.
    std::vector<const Access*> accesses = latest_accesses(frame.so_far->trace);
    std::erase_if(accesses, [](const Access* access) { return !access->buffer; });
    if (frame.stop && !accesses.empty()) focus.selected.elements.emplace_back(*accesses[0]->buffer, accesses[0]->index);
    if (!frame.stop) std::ranges::reverse(accesses);
    std::map<std::size_t, std::set<i64>> reached;
    for (const Access* access : accesses) {
        if (reached[*access->buffer].size() < most_links) reached[*access->buffer].insert(access->index);
    }
    for (const auto& [buffer, indices] : reached) {
        for (const i64 index : indices) focus.linked.elements.emplace_back(buffer, index);
    }
    return focus;
}

Pinned pinned_in(const run::Frame& frame, const Focus& focus, bool generous) {
    const run::Outcome& outcome = *frame.outcome;
    const LaunchShape& shape = outcome.shape();
    Pinned pinned = focus.selected;
    for (const findings::Finding& finding : outcome.verdict.findings) {
        if (finding.launch != outcome.setup.launch || frame.view.hidden) continue;
        if (finding.thread) pinned.threads.push_back(*finding.thread);
        if (finding.buffer && finding.index) pinned.elements.emplace_back(*finding.buffer, *finding.index);
    }
    if (const Moment* moment = frame.moment(); moment != nullptr && !outcome.summary().refusal) {
        Pinned running;
        pin_time(running, *moment, shape);
        for (const u64 thread : running.threads) {
            const auto cell = outcome.record.cells.threads->cell<ThreadCell>(thread);
            if (cell.buffer != 0) running.elements.emplace_back(cell.buffer - 1, cell.element);
        }
        append(pinned, running);
    }
    if (!generous) return pinned;
    append(pinned, focus.linked);
    if (const Moment* moment = frame.moment(); moment != nullptr && moment->block) {
        constexpr int most_changes = 4;
        const Tick& tick = moment->block->tick;
        const u32 changes = (tick.lanes ^ tick.lanes << 1) & ~1U;
        const u64 first = tick.block * shape.block.count() + u64{tick.warp} * warp_size;
        for (u32 lane = 1; lane < warp_size && std::popcount(changes) <= most_changes; ++lane) {
            if ((changes >> lane & 1) != 0)
                pinned.threads.insert(pinned.threads.end(), {first + lane - 1, first + lane});
        }
    }
    if (frame.view.colouring != scene::Colouring::Warp) return pinned;
    constexpr u64 most_warps = 4;
    for (u64 warp = 1; warp < std::min(shape.warps_per_block(), most_warps); ++warp)
        pinned.threads.insert(pinned.threads.end(), {warp * warp_size - 1, warp * warp_size});
    return pinned;
}

Track FoldableSheet::track(int axis, const Pinned& pinned) const {
    const Lattice& cells = lattice.lattice;
    const AxisSurvey& along = survey->axes.at(axis);
    const i64 lead = leads.at(axis);
    const bool is_row = axis == 0 && extent.shape.size() == 1;
    const i64 first = is_row ? -static_cast<i64>(extent.before) : -lead;
    Track result = {&along, lead, first, static_cast<i64>(along.cells) - lead};
    const auto pin = [&](u64 id) {
        if (id >= cells.tiles * cells.tile_cells) return;
        const Slot slot = cells.slot_of(id);
        const std::array position = {slot.x % cells.x.stride(), slot.y, slot.x / cells.x.stride()};
        if (const i64 index = static_cast<i64>(position.at(axis)) - lead; index >= first)
            result.pinned.push_back(index);
    };
    if (extent.after > 0) pin(lattice.lead + extent.count() - 1);
    if (!buffer) std::ranges::for_each(pinned.threads, pin);
    for (const auto& [array, index] : pinned.elements) {
        if (array == buffer) pin(static_cast<u64>(index) + lattice.lead);
    }
    return result;
}

u64 FoldableSheet::column_slot(i64 x, i64 z) const {
    return static_cast<u64>(z + leads[2]) * lattice.lattice.x.stride() + static_cast<u64>(x + leads[0]);
}

u64 FoldableSheet::row_slot(i64 y) const { return static_cast<u64>(y + leads[1]); }

Sheet FoldableSheet::sheet_in(const run::Frame& frame) const {
    return buffer ? memory_sheet(frame, *buffer, lattice) : thread_sheet(frame, lattice.lattice);
}

std::optional<FoldableSheet> foldable_threads(const run::Frame& frame, const FindTileChanges& on_gpu) {
    if (frame.outcome->summary().refusal || is_scattered(frame)) return std::nullopt;
    const LaunchShape& shape = frame.outcome->shape();
    const int dimensions = frame.outcome->launch_text().dimensions;
    const Wrapping side_by_side = dimensions == 1 ? Wrapping{shape.grid.x, shape.block.x} : Wrapping{~0U};
    FoldableSheet sheet = {.lattice = {thread_lattice(shape, dimensions, side_by_side)}};
    sheet.survey = survey_of(sheet.sheet_in({frame.outcome, frame.view}), shape.block, false, on_gpu);
    return sheet.survey ? std::optional(sheet) : std::nullopt;
}

std::optional<FoldableSheet> foldable_memory(const run::Frame& frame, std::size_t buffer, Dim3 tile,
                                             const FindTileChanges& on_gpu) {
    FoldableSheet sheet = {.buffer = buffer, .extent = memory_extent(frame, buffer)};
    MemoryExtent padded = sheet.extent;
    if (padded.count() == 0 || is_scattered(frame)) return std::nullopt;
    // A block that a GPU refuses can have any size, 0 included.
    if (frame.outcome->summary().refusal) tile = {8, 8, 1};
    // Index 0 starts a tile, along the axis on which the indices before it lie.
    const std::size_t rank = padded.shape.size(), outermost = std::min<std::size_t>(rank, 3) - 1;
    const u64 unit = saturating_product(std::span(padded.shape).last(outermost));
    const u64 size = tile[static_cast<int>(outermost)], lead = ceil_div(padded.before, unit * size) * size;
    padded.before = lead * unit;
    sheet.leads.at(outermost) = static_cast<i64>(lead);
    if (rank == 1) padded = {{1, lead + padded.count() + padded.after}};
    sheet.lattice = {memory_lattice(padded, {~0U}).lattice, lead * unit};
    const Sheet ended = sheet.sheet_in({frame.outcome, frame.view});
    sheet.survey = survey_of(ended, tile, is_uniform(ended, frame.outcome->summary()), on_gpu);
    return sheet.survey ? std::optional(sheet) : std::nullopt;
}

}  // namespace gridlens::picture
