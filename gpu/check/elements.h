// Builds the element cells of one array in global memory, and finds its write-races.
#pragma once

#include <memory>

#include "gpu/check/cell_pages.h"
#include "gpu/check/halves.h"
#include "gpu/check/races.h"
#include "gpu/check/touched.h"

namespace gridlens::check {

/// How far apart the threads are that both read and wrote some element. Only then can there be a read-write race.
enum class Sharing : u8 { None, WithinBlocks, AcrossBlocks };

/// While the launch runs, a written cell keeps its History in `sm` and in the spare bits of `flags`, so that looking
/// for races costs no further memory.
class Elements {
public:
    /// `roles` must outlive it.
    Elements(const Array& array, const Touched& earlier, Manner manner, Roles& roles);

    void accessed(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);
    /// `indices` are those of the halves' first elements. False, with no cell changed, if it needs accessed().
    bool take_halves(const WarpPlace& warp, const Halves& halves, std::array<u64, 2> indices, const Ordering& ordering);

    /// The cells so far.
    ElementCell cell(u64 index) const;
    std::shared_ptr<CellPages> copy_cells() const;

    /// Forgets the histories. After that it takes no more accesses, until absorb() has emptied it.
    void settle();
    /// Moves in the cells that other blocks left in `other`. Both are settled. False, leaving both of no use, if one
    /// has written an element that the other has touched.
    bool absorb(Elements& other);
    u64 bytes_in_use() const { return cells_->bytes_in_use(); }

    /// Ends the launch. Fills in all of `summary` but `store_line` and `outside`, and returns the cells.
    std::shared_ptr<CellPages> finish(BufferSummary& summary);

    u64 written() const { return written_; }
    const RaceTally& races() const { return races_; }
    Sharing sharing() const { return sharing_; }
    bool shared_by_blocks() const { return shared_by_blocks_; }
    bool passed_between_blocks() const { return passed_between_blocks_; }

private:
    void begin_with(const Store& earlier);
    /// The half of a warp from `lane` on, which is on the elements of one run. False if that has to be spread out.
    bool take_run(const WarpPlace& warp, const WarpAccess& access, u32 lane, u64 index, const Ordering& ordering);
    /// `first` is as for write_first(), or 0 for a load.
    bool take_any_halves(const WarpPlace& warp, std::array<u64, 2> indices, History first, const Ordering& ordering);
    /// Calls `each(cell, count, lane)` for the runs or single cells of the 16 elements from `index` on.
    template <class Each>
    void for_each_of_half(u64 index, const Each& each);
    void read(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const Ordering& ordering);
    void write(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const Ordering& ordering);

    // `cell` stands for `count` elements.
    void read_cell(ElementCell& cell, u32 count, u32 reader, u32 sm, const Ordering& ordering);
    void read_again(ElementCell& cell, u32 count, u32 reader, u32 sm, const Ordering& ordering);
    /// For a cell with no writer. `first` is Histories::first() of such a write by thread 0.
    void write_first(ElementCell& cell, u32 count, u32 writer, History first, const Ordering& ordering);
    void note_visit(ElementCell& cell, u32 count, bool writes, const Ordering& ordering);
    bool merge_cell(ElementCell& cell, u32 count, const ElementCell& other);

    void note_sharing(const ElementCell& cell);
    void settle(std::span<ElementCell> cells) const;
    u64 first_blank() const;

    u32 element_bytes_;
    Manner manner_;
    Roles& roles_;
    u64 whole_elements_;  ///< a cell after these is for the array's spare bytes
    std::shared_ptr<CellPages> cells_;
    Histories lists_;
    RaceTally races_;
    u64 touched_, written_ = 0, read_ = 0, several_writers_ = 0;
    Sharing sharing_ = Sharing::None;
    bool has_histories_ = false, shared_by_blocks_ = false, passed_between_blocks_ = false;
};

}  // namespace gridlens::check
