// The one rule that gives a record's cell its state and its hue. Figures, labels, picking and software rendering all
// call it. shaders/cell.glsl is the same rule for the GPU, and a test holds the two together.
#pragma once

#include "app/picture/sheet.h"

namespace gridlens::picture {

inline constexpr u32 no_block = ~0U;

/// A cell through a whole launch.
struct CellSummary {
    CellCode final, rest;     ///< after the launch, and before it
    u32 position = no_block;  ///< in the order, of the block that makes the cell final

    /// The code at the sheet's time, before patches.
    CellCode now(const Sheet& sheet) const { return !sheet.finished || position < *sheet.finished ? final : rest; }
    bool operator==(const CellSummary&) const = default;
};

/// Whether an element has no one hue: its writers, or its readers if nothing writes it, are in several blocks. The
/// record does not tell warps apart, so by warp and by thread it is enough that they are several threads.
[[gnu::always_inline]] inline bool has_several_owners(const ElementCell& cell, scene::Colouring colouring) {
    const bool by_threads = colouring == scene::Colouring::Warp || colouring == scene::Colouring::Thread;
    const u32 needed = (cell.writer != 0 ? ElementCell::several_writers : ElementCell::several_readers) |
                       (by_threads ? 0 : ElementCell::several_blocks);
    return (cell.flags & needed) == needed;
}

/// For one thread at a time. Software rendering calls it for millions of cells, so it remembers the blocks that it met.
class CellRule {
public:
    explicit CellRule(const Sheet& sheet) : sheet_(sheet) {}

    /// The hue comes from the blockIdx and threadIdx that the thread itself recorded. A thread that is `unfinished` is
    /// not known to be masked.
    [[gnu::always_inline]] CellSummary of(const ThreadCell& cell, bool unfinished = false) {
        const CellCode rest(CellState::Pending);
        const CellState state = state_of(cell.state(), unfinished);
        if (state == CellState::Pending) return {rest, rest};
        const Block& block = known_block(cell.block);
        return {CellCode(state, state <= CellState::Written ? hue(block, rank_in_block(cell), cell.sm) : 0), rest,
                block.position};
    }

    [[gnu::always_inline]] CellSummary of(const ElementCell& cell) {
        const bool has_value = sheet_.filled || (cell.flags & ElementCell::written_earlier) != 0;
        const CellCode rest(has_value ? CellState::Idle : CellState::Pending);
        if (!cell.touched()) {
            const bool earlier = (cell.flags & (ElementCell::written_earlier | ElementCell::read_earlier)) != 0;
            return {sheet_.unwritten && !earlier ? CellCode(CellState::Unwritten) : rest, rest};
        }
        const u32 thread = cell.owner() % block_size_;
        const Block& block = known_block(cell.owner() / block_size_);
        if (const u32 faults = cell.flags & sheet_.fault_flags; faults != 0)
            return {CellCode(worst_of(faults)), rest, block.position};
        return {CellCode(cell.writer != 0 ? CellState::Written : CellState::Read,
                         has_several_owners(cell, sheet_.colouring) ? mixed_hue : hue(block, thread, cell.sm),
                         (cell.flags & ElementCell::several_writers) != 0),
                rest, block.position};
    }

    /// An index outside the buffer, at which the thread of this launch rank aimed.
    CellSummary outside(u32 owner) {
        return {CellCode(CellState::OutOfBounds), {}, known_block(owner / block_size_).position};
    }

    /// How many of the cells that follow `cell` in its store are sure to have its summary.
    [[gnu::always_inline]] u64 alike(const ThreadCell& cell, std::span<const ThreadCell> rest) const {
        constexpr u32 flags = ~(ThreadCell::ran - 1);
        const u32 thread = rank_in_block(cell);
        const auto [first, ranks] = same_hue(thread);
        const u64 most = std::min<u64>(rest.size(), first + ranks - thread - 1);
        u64 count = 0;
        while (count < most && ((rest[count].thread ^ cell.thread) & flags) == 0) ++count;
        return count;
    }

    [[gnu::always_inline]] u64 alike(const ElementCell& cell, std::span<const ElementCell> rest) const {
        u64 count = 0;
        if (!cell.touched()) {
            while (count < rest.size() && rest[count] == cell) ++count;
            return count;
        }
        // By thread, each owner has a hue of its own, wherever it is in its block. That spares a division for every
        // cell.
        const u32 thread = sheet_.colouring == scene::Colouring::Thread ? 0 : cell.owner() % block_size_;
        const auto [first, ranks] = same_hue(thread);
        const u32 lowest = 1 + cell.owner() - thread + first;
        for (; count < rest.size(); ++count) {
            const ElementCell& next = rest[count];
            const u32 owner = cell.writer != 0 ? next.writer : next.writer == 0 ? next.reader : 0;
            if (owner - lowest >= ranks || next.flags != cell.flags) break;
        }
        return count;
    }

private:
    struct Block {
        u32 rank = no_block, position = 0, hue = 0;
    };

    static CellState state_of(ThreadState state, bool unfinished) {
        switch (state) {
            case ThreadState::NotRun: return CellState::Pending;
            case ThreadState::OutOfBounds: return CellState::OutOfBounds;
            case ThreadState::Writes: return CellState::Written;
            case ThreadState::Masked: return unfinished ? CellState::Started : CellState::Masked;
            case ThreadState::Reads:
            case ThreadState::Other: break;
        }
        return CellState::Read;
    }

    static CellState worst_of(u32 flags) {
        CellState state = CellState::Empty;
        for (const ElementFault& fault : element_faults) {
            if ((flags & fault.flag) != 0) state = std::max(state, fault.state);
        }
        return state;
    }

    /// Divides in 32 bits, which is quicker than index_of().
    static u32 hue_of_rank(u32 rank, Dim3 size) {
        return hue_of_index({rank % size.x, rank / size.x % size.y, rank / size.x / size.y});
    }

    u32 rank_in_block(const ThreadCell& cell) const {
        return static_cast<u32>(rank_of(cell.thread_index(), sheet_.shape.block));
    }

    [[gnu::always_inline]] const Block& known_block(u32 rank) {
        Block& block = blocks_[rank % blocks_.size()];
        const Dim3& grid = sheet_.shape.grid;
        if (block.rank != rank)
            block = {rank, position_of(sheet_.order, rank, static_cast<u32>(grid.count())), hue_of_rank(rank, grid)};
        return block;
    }

    [[gnu::always_inline]] u32 hue(const Block& block, u32 thread, u32 sm) const {
        switch (sheet_.colouring) {
            case scene::Colouring::Value:
            case scene::Colouring::Block: return block.hue;
            case scene::Colouring::Warp: return (block.rank * block_warps_ + thread / warp_size) % hue_count;
            case scene::Colouring::Thread: return hue_of_rank(thread, sheet_.shape.block);
            case scene::Colouring::Sm: break;
        }
        return sm % hue_count;
    }

    /// The first of the ranks in a block that have the same hue as `thread`, and their number.
    std::pair<u32, u32> same_hue(u32 thread) const {
        if (sheet_.colouring == scene::Colouring::Thread) return {thread, 1};
        if (sheet_.colouring != scene::Colouring::Warp) return {0, block_size_};
        const u32 first = thread / warp_size * warp_size;
        return {first, std::min<u32>(warp_size, block_size_ - first)};
    }

    const Sheet& sheet_;
    u32 block_size_ = static_cast<u32>(sheet_.shape.block.count());
    u32 block_warps_ = static_cast<u32>(sheet_.shape.warps_per_block());
    std::array<Block, 1024> blocks_;  ///< each row of a tile comes back to its block
};

}  // namespace gridlens::picture
