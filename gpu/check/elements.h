// Builds the element cells of one array in global memory, and finds its write-races.
#pragma once

#include <memory>

#include "gpu/check/races.h"
#include "gpu/check/touched.h"

namespace gridlens::check {

/// How far apart the threads are that both read and wrote some element. Only then can there be a read-write race.
enum class Sharing : u8 { None, WithinBlocks, AcrossBlocks };

/// While the launch runs, a written cell keeps its History in `sm` and in the spare bits of `flags`, so that looking
/// for races costs no further memory.
class Elements {
public:
    Elements(const Array& array, const Touched& earlier, u32 block_threads, u32 sm_count);

    void accessed(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);

    /// The cells so far.
    ElementCell cell(u64 index) const;
    std::shared_ptr<HostStore> copy_cells() const;

    /// Ends the launch. Fills in all of `summary` but `store_line` and `outside`, and returns the cells.
    std::shared_ptr<HostStore> finish(BufferSummary& summary);

    const RaceTally& races() const { return races_; }
    Sharing sharing() const { return sharing_; }
    bool shared_by_blocks() const { return shared_by_blocks_; }
    bool passed_between_blocks() const { return passed_between_blocks_; }

private:
    /// The common case: 32 lanes on 32 elements in a row that nothing has touched. False if it is not that.
    bool claim_run(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);
    void read(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const Ordering& ordering);
    void write(const WarpPlace& warp, const WarpAccess& access, u32 lanes, const Ordering& ordering);
    void note_visit(ElementCell& cell, bool writes, const Ordering& ordering);
    void note_sharing(const ElementCell& cell);
    void settle(std::span<ElementCell> cells) const;

    u32 element_bytes_, block_threads_, sm_count_;
    u64 whole_elements_;  ///< a cell after these is for the array's spare bytes
    std::shared_ptr<HostStore> store_;
    std::span<ElementCell> cells_;
    Histories lists_;
    RaceTally races_;
    u64 touched_, written_ = 0, read_ = 0, several_writers_ = 0;
    Sharing sharing_ = Sharing::None;
    bool shared_by_blocks_ = false, passed_between_blocks_ = false;
};

}  // namespace gridlens::check
