// Builds the element cells of one array in global memory, and finds its write-races.
#pragma once

#include <memory>

#include "gpu/check/races.h"

namespace gridlens::check {

/// What the launches so far have done to a buffer.
struct Touched {
    std::shared_ptr<const HostStore> cells;  ///< of the latest; null before the first
    u64 elements = 0;                        ///< how many were read or written
};

/// The `..._earlier` flags that a cell passes on to the next launch.
constexpr u32 flags_passed_on(const ElementCell& cell) {
    return (cell.flags & (ElementCell::written_earlier | ElementCell::read_earlier)) |
           (cell.writer != 0 ? ElementCell::written_earlier : 0) | (cell.reader != 0 ? ElementCell::read_earlier : 0);
}

/// While the launch runs, a written cell keeps its History in `sm` and in the spare bits of `flags`, so that looking
/// for races costs no further memory.
class Elements {
public:
    Elements(const Array& array, const Touched& earlier, u32 block_threads, u32 sm_count);

    void accessed(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);

    /// The cells so far.
    ElementCell cell(u64 index) const;
    std::shared_ptr<HostStore> copy_cells() const;

    /// Ends the launch. Fills in all of `summary` but `store_line` and `outside`.
    Touched finish(BufferSummary& summary);

    const RaceTally& races() const { return races_; }
    bool shared_by_blocks() const { return shared_by_blocks_; }
    bool passed_between_blocks() const { return passed_between_blocks_; }

private:
    /// The common case: 32 lanes on 32 elements in a row that nothing has touched. False if it is not that.
    bool claim_run(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);
    void read(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);
    void write(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);
    void note_visit(ElementCell& cell, bool writes, const Ordering& ordering);
    void settle(std::span<ElementCell> cells) const;

    u32 element_bytes_, block_threads_, sm_count_;
    std::shared_ptr<HostStore> store_;
    std::span<ElementCell> cells_;
    Histories lists_;
    RaceTally races_;
    u64 touched_, written_ = 0, read_ = 0, several_writers_ = 0;
    bool shared_by_blocks_ = false, passed_between_blocks_ = false;
};

}  // namespace gridlens::check
