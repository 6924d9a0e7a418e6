// Reads a sheet's cells on the CPU, a run of alike ones at a time.
#pragma once

#include "app/picture/cell_rule.h"
#include "gpu/base/system.h"
#include "gpu/base/task_pool.h"
#include "gpu/record/cell_store.h"

namespace gridlens::picture {

/// For one thread at a time.
class RowReader {
public:
    /// `outside` is the sheet's outside_owners().
    RowReader(const Sheet& sheet, std::span<const u32> outside) : sheet_(sheet), outside_(outside) {}

    /// Calls `add(x, cells, summary)` for each run of alike cells in the row `y`, from slot `from` up to `to`.
    template <class Add>
    void read_row(u64 y, u64 from, u64 to, const Add& add) {
        const Lattice& lattice = sheet_.lattice;
        const u64 stride = lattice.x.stride(), width = lattice.x.tile, ids = lattice.tiles * lattice.tile_cells;
        for (u64 left = from / stride * stride; left < to; left += stride) {
            const std::optional<u64> first = lattice.id_at({left, y});
            if (!first) continue;
            // A row of a slice has one row of each tile across.
            const u64 length = std::min(width, lattice.tile_cells - *first % lattice.tile_cells);
            const u64 skipped = (std::max(from, left) - left) / width, right = std::min(to, left + lattice.x.cells);
            for (u64 x = left + skipped * width, id = *first + skipped * lattice.tile_cells; x < right && id < ids;
                 x += width, id += lattice.tile_cells) {
                const u64 start = std::max(x, from), end = std::min(x + length, right);
                if (start >= end) continue;
                sheet_.buffer ? read_ids(elements_, id + (start - x), start, end, add)
                              : read_ids(threads_, id + (start - x), start, end, add);
            }
        }
    }

private:
    template <class Cell>
    struct Source {
        /// The store's runs are of one warp, whose lanes have one hue by every colouring but that by thread.
        explicit Source(const Sheet& sheet)
            : runs(sheet.colouring == scene::Colouring::Thread
                       ? nullptr
                       : dynamic_cast<const CellRuns<Cell>*>(sheet.cells.get())) {}

        const CellRuns<Cell>* runs;
        std::array<Cell, 256> room;
    };

    template <class Cell, class Add>
    void read_ids(Source<Cell>& source, u64 id, u64 x, u64 end, const Add& add) {
        for (u64 count = 0; x < end; x += count, id += count) {
            const u64 index = id - sheet_.lead;
            if (index >= sheet_.count) {
                const u64 place = outside_place(sheet_, id);
                count = 1;
                add(x, count,
                    place < outside_.size() && outside_[place] != 0 ? rule_.outside(outside_[place] - 1)
                                                                    : CellSummary());
                continue;
            }
            const u64 most = std::min(end - x, sheet_.count - index);
            if (source.runs != nullptr) {
                const auto [first, known] = source.runs->run_from(index);
                if (known != 0) {
                    count = std::min<u64>(known, most);
                    add(x, count, rule_.of(first));
                    continue;
                }
            }
            count = std::min<u64>(most, source.room.size());
            const std::span<Cell> cells(source.room.data(), count);
            sheet_.cells->read(index * sizeof(Cell), as_writable_bytes(cells));
            for (u64 at = 0, alike = 0; at < count; at += alike) {
                alike = 1 + rule_.alike(cells[at], cells.subspan(at + 1));
                add(x + at, alike, rule_.of(cells[at]));
            }
        }
    }

    const Sheet& sheet_;
    std::span<const u32> outside_;
    CellRule rule_{sheet_};
    Source<ThreadCell> threads_{sheet_};
    Source<ElementCell> elements_{sheet_};
};

/// Calls `work(first, end)` for parts of so many rows, on as many threads as their `cells` are worth.
template <class Work>
void for_row_ranges(u64 rows, u64 cells, const Work& work) {
    const u64 parts = std::clamp<u64>(cells >> 16, 1, usable_cores()), each = ceil_div(rows, parts);
    parallel_for(parts, static_cast<u32>(parts), [&](u64 part, u32 /*worker*/) {
        work(std::min(part * each, rows), std::min((part + 1) * each, rows));
    });
}

}  // namespace gridlens::picture
