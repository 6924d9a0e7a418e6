// Builds the element cells of one array in global memory, and finds its write-races.
#pragma once

#include <memory>

#include "gpu/check/access_patterns.h"
#include "gpu/check/buffer_use.h"
#include "gpu/check/cell_pages.h"
#include "gpu/check/write_races.h"

namespace gridlens::check {

/// How far apart the threads are that both read and wrote some element. Only then can there be a read-write race.
enum class Sharing : u8 { None, WithinBlocks, AcrossBlocks };

/// While the launch runs, a written cell keeps its WriteHistory in `sm` and in the spare bits of `flags`, so that
/// looking for races costs no further memory.
class ElementRecorder {
public:
    /// `roles` must outlive the recorder.
    ElementRecorder(const Array& array, const BufferUse& earlier, LaunchSettings settings, AccessRoles& roles);

    void accessed(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering);
    /// Returns false, with no cell changed, if the access needs accessed().
    bool record_row(const WarpPlace& warp, const RowAccess& row, const BlockOrdering& ordering);

    /// The cells so far.
    ElementCell cell(u64 index) const;
    std::shared_ptr<CellPages> copy_cells() const;

    /// Forgets the histories. No further access may come until absorb() has emptied this recorder.
    void settle();
    /// Moves in the cells that other blocks left in `other`. Both are settled. Where that makes
    /// passed_between_blocks() true, the cells are right only if all the accesses were atomics.
    void absorb(ElementRecorder& other);
    u64 bytes_in_use() const { return cells_->bytes_in_use(); }

    /// Ends the launch. Fills in all of `summary` but `store_line` and `outside`, as if there had been no earlier
    /// launch, and returns the cells.
    std::shared_ptr<CellPages> finish(BufferSummary& summary);

    u64 written() const { return written_; }
    bool was_read() const { return read_ != 0; }
    const WriteRaceTally& races() const { return races_; }
    Sharing sharing() const { return sharing_; }
    bool shared_by_blocks() const { return shared_by_blocks_; }
    bool passed_between_blocks() const { return passed_between_blocks_; }

private:
    void read_row(const WarpPlace& warp, const RowAccess& row, const BlockOrdering& ordering);
    /// `lanes` are on the 16 elements from `index` on, and `reader` is that of the first.
    void read_half(u32 index, u32 lanes, u32 reader, u32 sm, const BlockOrdering& ordering);
    void read_halves(const RowAccess& row, u32 reader, u32 sm, const BlockOrdering& ordering);
    void read_scattered(const RowAccess& row, u32 reader, u32 sm, const BlockOrdering& ordering);
    void count_marked(MarkedLanes found);
    void read_element(u64 index, u32 reader, u32 sm, const BlockOrdering& ordering);
    /// Null if the page cannot be kept as marks.
    ReadMark* marks_of(u64 page) { return written_ == 0 && settings_.shortcuts ? cells_->marks(page) : nullptr; }
    // These two take lanes in their order while no race is possible, and return the other lanes. `first` is as for
    // write_first().
    u32 write_row(const WarpPlace& warp, const RowAccess& row, WriteHistory first, const BlockOrdering& ordering);
    u32 update_row(const WarpPlace& warp, const RowAccess& row, WriteHistory first, const BlockOrdering& ordering);
    bool record_writes(const WarpPlace& warp, const RowAccess& row, WriteHistory first, const BlockOrdering& ordering);
    /// The two runs that a whole warp is on; nulls if there are no such.
    std::array<ElementCell*, 2> aligned_runs(const RowAccess& row);
    /// Calls `each(cell, count, lane)` for the runs or single cells of the 16 elements from `index` on.
    template <class Each>
    void for_each_of_half(u64 index, const Each& each);
    void read(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const BlockOrdering& ordering);
    void write(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const BlockOrdering& ordering);

    // `cell` stands for `count` elements.
    void read_cell(ElementCell& cell, u32 count, u32 reader, u32 sm, const BlockOrdering& ordering);
    void read_again(ElementCell& cell, u32 count, u32 reader, u32 sm, const BlockOrdering& ordering);
    /// Records a write to a cell that has no writer yet. `first` is WriteHistories::first() of such a write by thread
    /// 0.
    void write_first(ElementCell& cell, u32 count, u32 writer, WriteHistory first, const BlockOrdering& ordering);
    /// Follows a write that has changed the cell's history to `history`.
    void note_writer(ElementCell& cell, u32 writer, WriteHistory history, const BlockOrdering& ordering);
    void note_access(ElementCell& cell, u32 count, bool writes, const BlockOrdering& ordering);
    void merge_page(u32 number, ElementRecorder& other);
    void merge_cell(ElementCell& cell, u32 count, const ElementCell& other);

    void note_sharing(const ElementCell& cell);
    void settle(std::span<ElementCell> cells) const;
    u64 first_blank() const;

    u32 element_bytes_;
    LaunchSettings settings_;
    AccessRoles& roles_;
    u64 whole_elements_;  ///< a cell after these is for the array's spare bytes
    std::shared_ptr<CellPages> cells_;
    WriteHistories lists_;
    WriteRaceTally races_;
    u64 touched_ = 0, written_ = 0, read_ = 0, several_writers_ = 0;
    Sharing sharing_ = Sharing::None;
    bool has_histories_ = false, shared_by_blocks_ = false, passed_between_blocks_ = false;
};

// The steps below are the innermost of every run. They are inline so that Recorder::record_row() is one function.

inline constexpr int flag_bits = 6;
inline constexpr u32 real_flags = (1U << flag_bits) - 1;
static_assert(ElementCell::read_earlier < real_flags);

inline WriteHistory history_of(const ElementCell& cell) {
    return cell.writer == 0 ? 0
                            : WriteHistories::against(u64{cell.flags >> flag_bits} << 32 | cell.sm, cell.writer - 1);
}

/// The history's thread is stored relative to the cell's writer, so all the cells of a run have the same bits.
inline void set_history(ElementCell& cell, WriteHistory history) {
    cell.flags = (cell.flags & real_flags) | static_cast<u32>(history >> 32) << flag_bits;
    cell.sm = static_cast<u32>(WriteHistories::against(history, cell.writer - 1));
}

inline bool is_blank(const ElementCell& cell) { return (cell.writer | cell.reader | cell.flags) == 0; }

[[gnu::always_inline]] inline void ElementRecorder::read_cell(ElementCell& cell, u32 count, u32 reader, u32 sm,
                                                              const BlockOrdering& ordering) {
    if (is_blank(cell)) {
        cell = {0, reader, 0, sm};
        read_ += count;
        touched_ += count;
        return;
    }
    constexpr u32 crowded = ElementCell::several_readers | ElementCell::several_blocks;
    if ((cell.flags & crowded) == crowded && cell.reader <= reader) return;
    if (settings_.shortcuts && cell.reader == reader) return;
    if (settings_.shortcuts && cell.writer == 0 && ordering.in_block(cell.reader - 1)) {
        cell.flags |= ElementCell::several_readers;
        cell.reader = std::min(cell.reader, reader);
        return;
    }
    read_again(cell, count, reader, sm, ordering);
}

[[gnu::always_inline]] inline void ElementRecorder::write_first(ElementCell& cell, u32 count, u32 writer,
                                                                WriteHistory first, const BlockOrdering& ordering) {
    const bool alone = cell.flags == 0 && (cell.reader == 0 || cell.reader == writer);
    if (!alone) note_access(cell, count, true, ordering);
    if (is_blank(cell)) touched_ += count;
    cell.writer = writer;
    cell.flags |= static_cast<u32>(first >> 32) << flag_bits;
    cell.sm = static_cast<u32>(first);
    written_ += count;
    if (!alone) note_sharing(cell);
}

[[gnu::always_inline]] inline std::array<ElementCell*, 2> ElementRecorder::aligned_runs(const RowAccess& row) {
    const u32 low = row.places[0], high = row.places[half_lanes];
    if (row.spacing != Spacing::Adjacent || row.lanes != ~0U || (low | high) % half_lanes != 0) return {};
    ElementCell* const run = cells_->run(low);
    if (run == nullptr) return {};
    return {run, high == low + half_lanes && high % CellPages::page_cells != 0 ? run + 1 : cells_->run(high)};
}

// A run's threads are all of one warp, so whatever holds for its first cell and the first lane holds for the others.
[[gnu::always_inline]] inline bool ElementRecorder::record_row(const WarpPlace& warp, const RowAccess& row,
                                                               const BlockOrdering& ordering) {
    if (row.bytes != element_bytes_) return false;
    const auto [low, high] = aligned_runs(row);
    const u32 visitor = warp.first_thread + 1;
    if (row.reads()) {
        if (high == nullptr) {
            read_row(warp, row, ordering);
            return true;
        }
        read_cell(*low, half_lanes, visitor, warp.sm, ordering);
        read_cell(*high, half_lanes, visitor + half_lanes, warp.sm, ordering);
        return true;
    }
    const WriteHistory first = WriteHistories::first(
        {.stamp = ordering.now(), .site = lists_.site_of(row.line), .atomic = row.operation == Operation::Atomic});
    if (first == 0) return false;
    has_histories_ = true;
    if (high == nullptr || high == low || (low->writer | high->writer) != 0)
        return record_writes(warp, row, first, ordering);
    write_first(*low, half_lanes, visitor, first, ordering);
    write_first(*high, half_lanes, visitor + half_lanes, first, ordering);
    return true;
}

}  // namespace gridlens::check
