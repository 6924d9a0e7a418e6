#include "app/picture/sheet.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "app/picture/pixel_sheet.h"
#include "app/picture/row_reader.h"
#include "gpu/record/cell_store.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::picture {
namespace {

using run::Frame;

bool in_store(const Sheet& sheet, u64 id) { return id >= sheet.lead && id - sheet.lead < sheet.count; }

CellSummary outside_summary(const Sheet& sheet, CellRule& rule, i64 index) {
    const auto found = std::ranges::lower_bound(*sheet.outside, index, {}, &OutsideCell::index);
    return found != sheet.outside->end() && found->index == index ? rule.outside(found->cell.owner()) : CellSummary();
}

template <class Cell>
std::vector<CellCode> codes_from(const Sheet& sheet, std::span<const u64> ids) {
    std::vector<u64> positions;
    for (const u64 id : ids) {
        if (in_store(sheet, id)) positions.push_back(id - sheet.lead);
    }
    const std::vector<Cell> cells = gather<Cell>(*sheet.cells, positions);
    auto cell = cells.begin();
    CellRule rule(sheet);
    std::vector<CellCode> codes;
    for (const u64 id : ids) {
        const CellSummary summary =
            in_store(sheet, id) ? rule.of(*cell++) : outside_summary(sheet, rule, static_cast<i64>(id - sheet.lead));
        const auto patch = sheet.patches.find(id);
        codes.push_back(merged(summary.now(sheet), patch != sheet.patches.end() ? patch->second : CellCode()));
    }
    return codes;
}

Sheet sheet_of(const Frame& frame, const Lattice& lattice) {
    Sheet sheet = {.lattice = lattice, .shape = frame.outcome->shape(), .colouring = frame.view.colouring};
    if (sheet.colouring == scene::Colouring::Value) sheet.colouring = scene::Colouring::Block;
    sheet.order = frame.cursor.order;
    if (const Moment* moment = frame.moment())
        sheet.finished = blocks_before(moment->order, moment->time.wave, sheet.shape.grid.count());
    return sheet;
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
    CellRule rule(sheet);
    for (const auto& [rank, cell] : moment->threads) sheet.patches[rank] = rule.of(cell).final;
    for (const u32 rank : moment->unfinished) sheet.patches[rank] = rule.of(moment->threads.at(rank), true).final;
    return sheet;
}

MemoryExtent memory_extent(const Frame& frame, std::size_t buffer) {
    const Buffer& array = frame.outcome->job().buffers[buffer];
    const u64 count = array.elements();
    MemoryExtent extent = {frame.view.flat || count == 0 ? std::vector{count} : array.shape};
    const std::optional<u32> channels = elements_in_cell(frame, buffer);
    if (channels) extent.shape.pop_back();
    // Far enough for every thread of an unguarded launch, but not for a wild index, which would shrink the rest away.
    const auto reach =
        static_cast<i64>(std::min(std::max({count, frame.outcome->summary().threads.launched, u64{64}}), u64{1} << 22));
    const std::vector<OutsideCell>& outside = frame.outcome->summary().buffers[buffer].outside;
    const auto first = std::ranges::lower_bound(outside, -reach, {}, &OutsideCell::index);
    const auto end = std::ranges::lower_bound(outside, static_cast<i64>(count) + reach, {}, &OutsideCell::index);
    if (first == end) return extent;
    extent.before = ceil_div(std::max<i64>(-first->index, 0), channels.value_or(1));
    extent.after =
        ceil_div(std::max<i64>(std::prev(end)->index + 1 - static_cast<i64>(count), 0), channels.value_or(1));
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
    for (const ElementFault& fault : element_faults) {
        if (outcome.verdict.blames(outcome.setup.launch, buffer, fault.kind)) sheet.fault_flags |= fault.flag;
    }
    const Moment* moment = frame.moment();
    if (moment != nullptr && moment->cells) {
        sheet.cells = moment->cells->elements[buffer];
        sheet.outside = {frame.stop, &moment->outside[buffer]};
        sheet.finished = sheet.shape.grid.count();  // what has not happened is not in these cells
    } else {
        sheet.cells = outcome.record.cells.elements[buffer];
        sheet.outside = {frame.outcome, &outcome.summary().buffers[buffer].outside};
    }
    if (const auto channels = elements_in_cell(frame, buffer); channels > 1U) join_channels(sheet, *channels);
    if (moment == nullptr || moment->cells || moment->elements.empty()) return sheet;
    CellRule rule(sheet);
    for (const auto& [index, patch] : moment->elements[buffer]) {
        // A patch knows nothing of the finished blocks that have read the element too.
        const ElementCell last =
            outcome.summary().blocks_disjoint ? ElementCell{} : run::final_cell(outcome, buffer, index);
        if (last.touched() && is_finished(sheet, last.owner())) continue;
        const auto id = id_of_index(sheet, index);
        if (!id) continue;
        CellCode& code = sheet.patches[*id];
        code = merged(code, in_store(sheet, *id) ? rule.of(patch.cell).final : CellCode(CellState::OutOfBounds));
    }
    return sheet;
}

std::optional<u64> id_of_index(const Sheet& sheet, i64 index) {
    return id_of_cell(sheet, pixel_of(index, sheet.channels));
}

std::optional<u64> id_of_cell(const Sheet& sheet, i64 cell) {
    const u64 id = static_cast<u64>(cell) + sheet.lead;  // below the sheet's start, this wraps to far past its end
    return id < sheet.lattice.tiles * sheet.lattice.tile_cells ? std::optional(id) : std::nullopt;
}

scene::Selection selection_of(const Sheet& sheet, u64 id) {
    if (sheet.buffer) return {.element = static_cast<i64>(id - sheet.lead) * sheet.channels};
    return {.thread = place_of(id, sheet.shape)};
}

bool is_finished(const Sheet& sheet, u64 launch_rank) {
    if (!sheet.finished) return true;
    const auto block = static_cast<u32>(launch_rank / sheet.shape.block.count());
    return position_of(sheet.order, block, static_cast<u32>(sheet.shape.grid.count())) < *sheet.finished;
}

void gather(const Store& store, std::span<const u64> positions, u64 size, std::span<std::byte> into) {
    const u64 worth_skipping = is_on_host(store) ? 1 : (u64{128} << 10) / size;
    std::vector<std::byte> run;
    for (std::size_t first = 0, end = 1; first < positions.size(); first = end++) {
        while (end < positions.size() && positions[end] - positions[end - 1] <= worth_skipping) ++end;
        run.resize((positions[end - 1] - positions[first] + 1) * size);
        store.read(positions[first] * size, run);
        for (std::size_t i = first; i < end; ++i)
            std::memcpy(&into[i * size], &run[(positions[i] - positions[first]) * size], size);
    }
}

std::vector<CellCode> codes_of(const Sheet& sheet, std::span<const u64> ids) {
    return sheet.buffer ? codes_from<ElementCell>(sheet, ids) : codes_from<ThreadCell>(sheet, ids);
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

std::vector<u32> outside_owners(const Sheet& sheet) {
    std::vector<u32> owners;
    if (!sheet.outside) return owners;
    for (const OutsideCell& outside : *sheet.outside) {
        const auto id = id_of_cell(sheet, outside.index);
        if (!id) continue;
        const u64 position = outside_place(sheet, *id);
        owners.resize(position + 1);  // the indices rise
        owners[position] = outside.cell.owner() + 1;
    }
    return owners;
}

std::vector<CellCode> resolve(const Sheet& sheet, const Bands& bands, std::span<const u32> outside) {
    std::vector<CellCode> codes = resolve_patches(sheet, bands);
    const std::vector<Band>& columns = bands.columns;
    if (codes.empty()) return codes;
    const int shift = std::countr_zero(bands.merge);
    std::vector<std::pair<u64, u64>> stretches;  // of columns with nothing left out
    for (const Band& band : columns) {
        if (stretches.empty() || stretches.back().second != band.index) stretches.emplace_back(band.index, 0);
        stretches.back().second = band.index + 1;
    }
    for_row_ranges(bands.rows.size(), codes.size() << 2 * shift, [&](u64 first, u64 end) {
        RowReader reader(sheet, outside);
        for (u64 line = first << shift; line < end << shift; ++line) {
            const u64 row = line >> shift, y = bands.rows[row].index << shift | (line & (bands.merge - 1));
            CellCode* const out = &codes[row * columns.size()];
            std::size_t column = 0;
            const auto add = [&](u64 x, u64 cells, CellSummary summary) {
                const CellCode code = summary.now(sheet);
                while (columns[column].index < x >> shift) ++column;
                for (std::size_t at = column; at < columns.size() && columns[at].index << shift < x + cells; ++at) {
                    out[at] = merged(out[at], code);
                    column = at;
                }
            };
            for (const auto& [from, to] : stretches) reader.read_row(y, from << shift, to << shift, add);
        }
    });
    return codes;
}

std::vector<CellCode> resolve(const Sheet& sheet, const Bands& bands) {
    Sheet on_host = sheet;
    if (!is_on_host(*sheet.cells)) on_host.cells = in_one_piece(sheet.cells);
    return resolve(on_host, bands, outside_owners(sheet));
}

}  // namespace gridlens::picture
