// Reads a sheet's cells on the CPU, a run of alike ones at a time.
#pragma once

#include <algorithm>
#include <array>

#include "app/picture/sheet.h"
#include "gpu/record/cell_runs.h"

namespace gridlens::render {

using picture::CellCode;
using picture::CellState;

inline constexpr u32 no_block = ~0U;

/// What one cell adds to its square.
struct Share {
    CellCode final, rest;
    u32 position = no_block;  ///< of its block in the order
    bool operator==(const Share&) const = default;
};

/// Gives the Share of one cell after another, by the rules of shaders/cell.glsl.
class ShareReader {
public:
    ShareReader(const picture::Sheet& sheet, std::span<const u32> outside) : sheet_(sheet), outside_(outside) {}

    /// Calls `add(x, cells, share)` for each run of alike cells in the row `y`, from slot `from` up to `to`.
    template <class Add>
    void read_row(u64 y, u64 from, u64 to, const Add& add) {
        const picture::Lattice& lattice = sheet_.lattice;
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
                if (start < end) read_ids(id + (start - x), start, end, add);
            }
        }
    }

private:
    static constexpr u64 stretch = 256;

    struct KnownBlock {
        u32 block = no_block, position = 0, hue = 0;
    };

    template <class Add>
    void read_ids(u64 id, u64 x, u64 end, const Add& add) {
        while (x < end) {
            const u64 index = id - sheet_.lead;
            if (index >= sheet_.count) {
                add(x++, 1, outside_share(id++));
                continue;
            }
            const u64 most = std::min(end - x, sheet_.count - index), count = std::min(most, stretch);
            if (const auto [share, known] = known_run(index); known != 0) {
                const u64 alike = std::min(known, most);
                add(x, alike, share);
                x += alike;
                id += alike;
                continue;
            }
            const auto room = sheet_.buffer ? as_writable_bytes(std::span(elements_).first(count))
                                            : as_writable_bytes(std::span(threads_).first(count));
            sheet_.cells->read(index * sizeof(ThreadCell), room);
            for (u64 at = 0; at < count;) {
                u64 alike = 1;
                const Share share = sheet_.buffer ? element_run(&elements_[at], count - at, alike)
                                                  : thread_run(&threads_[at], count - at, alike);
                add(x + at, alike, share);
                at += alike;
            }
            x += count;
            id += count;
        }
    }

    template <class Cell>
    const CellRuns<Cell>* runs_in_sheet() const {
        // By every other colouring, the lanes of a warp have one hue.
        return sheet_.colouring == scene::Colouring::Thread ? nullptr
                                                            : dynamic_cast<const CellRuns<Cell>*>(sheet_.cells.get());
    }

    /// The Share of the cells from `index` on that the store knows to be alike, and their number, which may be 0.
    [[gnu::always_inline]] std::pair<Share, u64> known_run(u64 index) {
        u64 one = 1;
        if (element_runs_ != nullptr) {
            const auto [first, count] = element_runs_->run_from(index);
            if (count != 0) return {element_run(&first, 1, one), count};
        } else if (thread_runs_ != nullptr) {
            const auto [first, count] = thread_runs_->run_from(index);
            if (count != 0) return {thread_run(&first, 1, one), count};
        }
        return {};
    }

    static Dim3 narrow_index_of(u32 rank, Dim3 size) {
        return {rank % size.x, rank / size.x % size.y, rank / size.x / size.y};
    }

    void enter_block(u32 block) {
        KnownBlock& known = known_blocks_[block % known_blocks_.size()];
        if (known.block != block) {
            known = {block, position_of(sheet_.order, block, static_cast<u32>(sheet_.shape.grid.count())),
                     picture::hue_of_index(narrow_index_of(block, sheet_.shape.grid))};
        }
        block_ = block;
        position_ = known.position;
        block_hue_ = known.hue;
    }

    u32 hue(u32 thread, u32 sm) const {
        switch (sheet_.colouring) {
            case scene::Colouring::Block: return block_hue_;
            case scene::Colouring::Warp: return (block_ * warps_ + thread / warp_size) % picture::hue_count;
            case scene::Colouring::Thread: return picture::hue_of_index(narrow_index_of(thread, sheet_.shape.block));
            case scene::Colouring::Sm: break;
        }
        return sm % picture::hue_count;
    }

    /// The first of the ranks in a block that have the same hue as `thread`, and their number.
    std::pair<u32, u32> same_hue(u32 thread) const {
        if (sheet_.colouring == scene::Colouring::Thread) return {thread, 1};
        if (sheet_.colouring != scene::Colouring::Warp) return {0, size_};
        const u32 first = thread / warp_size * warp_size;
        return {first, std::min<u32>(warp_size, size_ - first)};
    }

    Share outside_share(u64 id) {
        const u64 place = id < sheet_.lead ? id : id - sheet_.count;
        if (place >= outside_.size() || outside_[place] == 0) return {};
        enter_block((outside_[place] - 1) / size_);
        return {CellCode(CellState::OutOfBounds), {}, position_};
    }

    /// The Share of the first cell. It raises `alike`, up to `most`, for each that follows with the same.
    [[gnu::always_inline]] Share thread_run(const ThreadCell* cells, u64 most, u64& alike) {
        constexpr u32 flags = ~(ThreadCell::ran - 1);
        const ThreadCell cell = *cells;
        const auto thread = static_cast<u32>(rank_of(cell.thread_index(), sheet_.shape.block));
        const auto [first, count] = same_hue(thread);
        most = std::min<u64>(most, first + count - thread);
        while (alike < most && ((cells[alike].thread ^ cell.thread) & flags) == 0) ++alike;

        const CellCode pending(CellState::Pending);
        const ThreadState state = cell.state();
        if (state == ThreadState::NotRun) return {pending, pending};
        enter_block(cell.block);
        if (state == ThreadState::OutOfBounds) return {CellCode(CellState::OutOfBounds), pending, position_};
        if (state == ThreadState::Masked) return {CellCode(CellState::Masked), pending, position_};
        return {CellCode(state == ThreadState::Writes ? CellState::Written : CellState::Read, hue(thread, cell.sm)),
                pending, position_};
    }

    [[gnu::always_inline]] Share element_run(const ElementCell* cells, u64 most, u64& alike) {
        const ElementCell cell = *cells;
        const CellCode rest(sheet_.filled || (cell.flags & ElementCell::written_earlier) != 0 ? CellState::Idle
                                                                                              : CellState::Pending);
        if (!cell.touched()) {
            while (alike < most && cells[alike] == cell) ++alike;
            const bool earlier = (cell.flags & (ElementCell::written_earlier | ElementCell::read_earlier)) != 0;
            return {sheet_.unwritten && !earlier ? CellCode(CellState::Unwritten) : rest, rest};
        }
        enter_block(cell.owner() / size_);
        const u32 thread = cell.owner() - block_ * size_;
        const auto [first, count] = same_hue(thread);
        const u32 lowest = 1 + block_ * size_ + first;
        const bool written = cell.writer != 0;
        for (; alike < most; ++alike) {
            const ElementCell& next = cells[alike];
            const u32 owner = written ? next.writer : next.writer == 0 ? next.reader : 0;
            if (owner - lowest >= count || next.flags != cell.flags) break;
        }
        const u32 faults = cell.flags & sheet_.fault_flags;
        if ((faults & (ElementCell::raced | ElementCell::read_raced)) != 0)
            return {CellCode(CellState::Raced), rest, position_};
        if ((faults & ElementCell::read_unset) != 0) return {CellCode(CellState::ReadUnset), rest, position_};
        const bool several = (cell.flags & ElementCell::several_writers) != 0;
        return {CellCode(written ? CellState::Written : CellState::Read, hue(thread, cell.sm), several), rest,
                position_};
    }

    const picture::Sheet& sheet_;
    std::span<const u32> outside_;
    const CellRuns<ThreadCell>* thread_runs_ = runs_in_sheet<ThreadCell>();
    const CellRuns<ElementCell>* element_runs_ = runs_in_sheet<ElementCell>();
    std::array<KnownBlock, 1024> known_blocks_;  ///< each row of a tile comes back to its block
    std::array<ThreadCell, stretch> threads_;
    std::array<ElementCell, stretch> elements_;
    u32 size_ = static_cast<u32>(sheet_.shape.block.count()), warps_ = static_cast<u32>(sheet_.shape.warps_per_block());
    u32 block_ = no_block, position_ = 0, block_hue_ = 0;
};

}  // namespace gridlens::render
