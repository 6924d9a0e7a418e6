#include "app/picture/sheet.h"

#include <algorithm>
#include <cstring>

#include "gpu/record/cell_store.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::picture {
namespace {

using run::Frame;
using scene::Colouring;

u32 hue_of(const Sheet& sheet, u64 rank, u32 sm) {
    const auto size = static_cast<u32>(sheet.shape.block.count());
    const u32 block = static_cast<u32>(rank) / size, thread = static_cast<u32>(rank) % size;
    switch (sheet.colouring) {
        case Colouring::Block: return hue_of_index(index_of(block, sheet.shape.grid));
        case Colouring::Warp:
            return static_cast<u32>((block * sheet.shape.warps_per_block() + thread / warp_size) % hue_count);
        case Colouring::Thread: return hue_of_index(index_of(thread, sheet.shape.block));
        case Colouring::Sm: break;
    }
    return sm % hue_count;
}

/// The hue comes from the blockIdx and threadIdx that the thread itself recorded.
CellCode thread_code(const Sheet& sheet, const ThreadCell& cell, bool unfinished = false) {
    const auto hued = [&](CellState state) {
        const u64 rank = cell.block * sheet.shape.block.count() + rank_of(cell.thread_index(), sheet.shape.block);
        return CellCode(state, hue_of(sheet, rank, cell.sm));
    };
    switch (cell.state()) {
        case ThreadState::NotRun: return CellCode(CellState::Pending);
        case ThreadState::OutOfBounds: return CellCode(CellState::OutOfBounds);
        case ThreadState::Writes: return hued(CellState::Written);
        case ThreadState::Masked: return unfinished ? hued(CellState::Started) : CellCode(CellState::Masked);
        case ThreadState::Reads:
        case ThreadState::Other: break;
    }
    return hued(CellState::Read);
}

CellCode touched_code(const Sheet& sheet, const ElementCell& cell) {
    const u32 faults = cell.flags & sheet.fault_flags;
    if ((faults & (ElementCell::raced | ElementCell::read_raced)) != 0) return CellCode(CellState::Raced);
    if ((faults & ElementCell::read_unset) != 0) return CellCode(CellState::ReadUnset);
    return CellCode(cell.writer != 0 ? CellState::Written : CellState::Read, hue_of(sheet, cell.owner(), cell.sm),
                    (cell.flags & ElementCell::several_writers) != 0);
}

CellCode element_code(const Sheet& sheet, const ElementCell& cell) {
    if (cell.touched() && is_finished(sheet, cell.owner())) return touched_code(sheet, cell);
    const bool earlier = (cell.flags & (ElementCell::written_earlier | ElementCell::read_earlier)) != 0;
    if (sheet.unwritten && !sheet.finished && !earlier) return CellCode(CellState::Unwritten);
    return CellCode(sheet.filled || (cell.flags & ElementCell::written_earlier) != 0 ? CellState::Idle
                                                                                     : CellState::Pending);
}

CellCode outside_code(const Sheet& sheet, i64 index) {
    const auto found = std::ranges::lower_bound(*sheet.outside, index, {}, &OutsideCell::index);
    const bool hit = found != sheet.outside->end() && found->index == index && is_finished(sheet, found->cell.owner());
    return CellCode(hit ? CellState::OutOfBounds : CellState::Empty);
}

bool in_store(const Sheet& sheet, u64 id) { return id >= sheet.lead && id - sheet.lead < sheet.count; }

/// Before patches. `cell` is the id's cell, if the store has one.
CellCode recorded_code(const Sheet& sheet, u64 id, const std::byte* cell) {
    if (!in_store(sheet, id)) return outside_code(sheet, static_cast<i64>(id - sheet.lead));
    if (sheet.buffer) {
        ElementCell element;
        std::memcpy(&element, cell, sizeof element);
        return element_code(sheet, element);
    }
    ThreadCell thread;
    std::memcpy(&thread, cell, sizeof thread);
    return is_finished(sheet, id) ? thread_code(sheet, thread) : CellCode(CellState::Pending);
}

Sheet sheet_of(const Frame& frame, const Lattice& lattice) {
    Sheet sheet = {.lattice = lattice, .shape = frame.outcome->shape(), .colouring = frame.view.colouring};
    sheet.order = frame.cursor.order;
    if (const Moment* moment = frame.moment()) {
        sheet.finished = blocks_before(moment->order, moment->time.wave, sheet.shape.grid.count());
    }
    return sheet;
}

/// The flags that this launch's findings on the buffer stand behind.
u32 blamed_flags(const run::Outcome& outcome, std::size_t buffer) {
    const auto flag_for = [&](FindingKind kind, u32 flag) {
        return outcome.verdict.blames(outcome.setup.launch, buffer, kind) ? flag : 0;
    };
    return flag_for(FindingKind::WriteRace, ElementCell::raced) |
           flag_for(FindingKind::ReadWriteRace, ElementCell::read_raced) |
           flag_for(FindingKind::UninitializedRead, ElementCell::read_unset);
}

std::optional<std::size_t> position_among(const std::vector<Band>& bands, u64 index) {
    const auto found = std::ranges::lower_bound(bands, index, {}, &Band::index);
    if (found == bands.end() || found->index != index) return std::nullopt;
    return found - bands.begin();
}

}  // namespace

Sheet thread_sheet(const Frame& frame, const Lattice& lattice) {
    Sheet sheet = sheet_of(frame, lattice);
    const Moment* moment = frame.moment();
    sheet.cells = (moment != nullptr && moment->cells ? *moment->cells : frame.outcome->record.cells).threads;
    sheet.count = sheet.shape.threads();
    if (moment == nullptr) return sheet;
    for (const auto& [rank, cell] : moment->threads) sheet.patches[rank] = thread_code(sheet, cell);
    for (const u32 rank : moment->unfinished) sheet.patches[rank] = thread_code(sheet, moment->threads.at(rank), true);
    return sheet;
}

Extent memory_extent(const Frame& frame, std::size_t buffer) {
    const Buffer& array = frame.outcome->job().buffers[buffer];
    const u64 count = array.elements();
    Extent extent = {frame.view.flat || count == 0 ? std::vector{count} : array.shape};
    // Far enough for every thread of an unguarded launch, but not for a wild index, which would shrink the rest away.
    const auto reach =
        static_cast<i64>(std::min(std::max({count, frame.outcome->summary().threads.launched, u64{64}}), u64{1} << 22));
    const std::vector<OutsideCell>& outside = frame.outcome->summary().buffers[buffer].outside;
    const auto first = std::ranges::lower_bound(outside, -reach, {}, &OutsideCell::index);
    const auto end = std::ranges::lower_bound(outside, static_cast<i64>(count) + reach, {}, &OutsideCell::index);
    if (first == end) return extent;
    extent.before = std::max<i64>(-first->index, 0);
    extent.after = std::max<i64>(std::prev(end)->index + 1 - static_cast<i64>(count), 0);
    return extent;
}

Sheet memory_sheet(const Frame& frame, std::size_t buffer, const MemoryLattice& lattice) {
    const run::Outcome& outcome = *frame.outcome;
    Sheet sheet = sheet_of(frame, lattice.lattice);
    sheet.buffer = buffer;
    sheet.lead = lattice.lead;
    sheet.count = outcome.job().buffers[buffer].elements();
    sheet.filled = outcome.job().buffers[buffer].fill != Fill::Unset;
    sheet.unwritten = outcome.verdict.blames(outcome.setup.launch, buffer, FindingKind::Unwritten);
    sheet.fault_flags = blamed_flags(outcome, buffer);
    const Moment* moment = frame.moment();
    if (moment != nullptr && moment->cells) {
        sheet.cells = moment->cells->elements[buffer];
        sheet.outside = {frame.stop, &moment->outside[buffer]};
        sheet.finished = sheet.shape.grid.count();  // what has not happened is not in these cells
        return sheet;
    }
    sheet.cells = outcome.record.cells.elements[buffer];
    sheet.outside = {frame.outcome, &outcome.summary().buffers[buffer].outside};
    if (moment == nullptr || moment->elements.empty()) return sheet;
    for (const auto& [index, patch] : moment->elements[buffer]) {
        // An element that a finished block has read keeps that block's hue.
        const ElementCell last =
            outcome.summary().blocks_disjoint ? ElementCell{} : run::final_cell(outcome, buffer, index);
        if (last.touched() && is_finished(sheet, last.owner())) continue;
        const auto id = id_of_index(sheet, index);
        if (id)
            sheet.patches[*id] =
                in_store(sheet, *id) ? touched_code(sheet, patch.cell) : CellCode(CellState::OutOfBounds);
    }
    return sheet;
}

std::optional<u64> id_of_index(const Sheet& sheet, i64 index) {
    const u64 id = static_cast<u64>(index) + sheet.lead;  // below the sheet's start, this wraps to far past its end
    return id < sheet.lattice.tiles * sheet.lattice.tile_cells ? std::optional(id) : std::nullopt;
}

scene::Selection selection_of(const Sheet& sheet, u64 id) {
    if (sheet.buffer) return {.element = static_cast<i64>(id - sheet.lead)};
    return {.thread = place_of(id, sheet.shape)};
}

bool is_finished(const Sheet& sheet, u64 launch_rank) {
    if (!sheet.finished) return true;
    const auto block = static_cast<u32>(launch_rank / sheet.shape.block.count());
    return position_of(sheet.order, block, static_cast<u32>(sheet.shape.grid.count())) < *sheet.finished;
}

std::vector<std::byte> gather(const Store& store, std::span<const u64> positions, u64 size) {
    const u64 worth_skipping = is_on_host(store) ? 1 : (u64{128} << 10) / size;
    std::vector<std::byte> result(positions.size() * size), run;
    for (std::size_t first = 0, end = 1; first < positions.size(); first = end++) {
        while (end < positions.size() && positions[end] - positions[end - 1] <= worth_skipping) ++end;
        run.resize((positions[end - 1] - positions[first] + 1) * size);
        store.read(positions[first] * size, run);
        for (std::size_t i = first; i < end; ++i) {
            std::memcpy(&result[i * size], &run[(positions[i] - positions[first]) * size], size);
        }
    }
    return result;
}

std::vector<CellCode> codes_of(const Sheet& sheet, std::span<const u64> ids) {
    std::vector<u64> positions;
    for (const u64 id : ids) {
        if (in_store(sheet, id)) positions.push_back(id - sheet.lead);
    }
    const std::vector<std::byte> cells = gather(*sheet.cells, positions, sizeof(ThreadCell));
    const std::byte* cell = cells.data();
    std::vector<CellCode> codes;
    for (const u64 id : ids) {
        const auto patch = sheet.patches.find(id);
        codes.push_back(
            merged(recorded_code(sheet, id, cell), patch != sheet.patches.end() ? patch->second : CellCode()));
        if (in_store(sheet, id)) cell += sizeof(ThreadCell);
    }
    return codes;
}

std::vector<CellCode> resolve_patches(const Sheet& sheet, const Bands& bands) {
    std::vector<CellCode> codes(bands.columns.size() * bands.rows.size());
    for (const auto& [id, patch] : sheet.patches) {
        const Slot slot = sheet.lattice.slot_of(id);
        const auto column = position_among(bands.columns, slot.x / bands.merge);
        const auto row = position_among(bands.rows, slot.y / bands.merge);
        if (!column || !row) continue;
        CellCode& code = codes[*row * bands.columns.size() + *column];
        code = merged(code, patch);
    }
    return codes;
}

std::vector<CellCode> resolve(const Sheet& sheet, const Bands& bands) {
    const std::shared_ptr<const Store> whole = in_one_piece(sheet.cells);
    const std::byte* const cells = whole->host_data();
    const Lattice& lattice = sheet.lattice;
    std::vector<CellCode> codes = resolve_patches(sheet, bands);
    auto code = codes.begin();
    for (const Band& row : bands.rows) {
        const u64 bottom = std::min((row.index + 1) * bands.merge, lattice.y.slots());
        for (const Band& column : bands.columns) {
            const u64 right = std::min((column.index + 1) * bands.merge, lattice.x.slots());
            for (u64 y = row.index * bands.merge; y < bottom; ++y) {
                for (u64 x = column.index * bands.merge; x < right; ++x) {
                    const auto id = lattice.id_at({x, y});
                    if (!id) continue;
                    const std::byte* cell =
                        in_store(sheet, *id) ? cells + (*id - sheet.lead) * sizeof(ThreadCell) : nullptr;
                    *code = merged(*code, recorded_code(sheet, *id, cell));
                }
            }
            ++code;
        }
    }
    return codes;
}

}  // namespace gridlens::picture
