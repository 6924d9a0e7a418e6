// The short form of the cell of an element that nothing has written. Stencils, gathers and products read each element
// many times and in no runs, and a warp changes 16 such marks in a few vector instructions.
#pragma once

#include "gpu/check/ordering.h"

namespace gridlens::check {

/// ElementCell::reader, with the two bits below. It is 0 for an element that nothing has read.
using ReadMark = u32;

inline constexpr ReadMark mark_several_readers = 1U << 30, mark_several_blocks = 1U << 31;
inline constexpr ReadMark mark_reader = mark_several_readers - 1;

/// `cell` has no writer.
inline ReadMark mark_of(const ElementCell& cell) {
    return cell.reader | ((cell.flags & ElementCell::several_readers) != 0 ? mark_several_readers : 0) |
           ((cell.flags & ElementCell::several_blocks) != 0 ? mark_several_blocks : 0);
}

/// Turns marks back into cells, whose SM follows from their reader.
class MarkSpeller {
public:
    MarkSpeller(u32 block_threads, u32 sm_count) : block_threads_(block_threads), sm_count_(sm_count) {}

    ElementCell operator()(ReadMark mark) {
        if (mark == 0) return {};
        const u32 flags = ((mark & mark_several_readers) != 0 ? ElementCell::several_readers : 0) |
                          ((mark & mark_several_blocks) != 0 ? ElementCell::several_blocks : 0);
        return {0, mark & mark_reader, flags, sm_of((mark & mark_reader) - 1)};
    }

    u32 sm_of(u32 thread) {
        // Neighbours mostly have threads of one block, which saves two divisions.
        if (thread - block_start_ >= block_threads_) {
            const u32 block = thread / block_threads_;
            block_start_ = block * block_threads_;
            sm_ = block % sm_count_;
        }
        return sm_;
    }

private:
    u32 block_threads_, sm_count_, block_start_ = 0, sm_ = 0;
};

/// The mark after a read by `reader`, which is 1 + the rank of one of the `threads` from `first_thread` on.
[[gnu::always_inline]] inline ReadMark marked(ReadMark mark, u32 reader, u32 first_thread, u32 threads) {
    // Taking 1 away makes "none" the highest.
    const u32 earlier = (mark & mark_reader) - 1;
    const u32 flags = (earlier + 1 != reader ? mark_several_readers : 0) |
                      (earlier - first_thread >= threads ? mark_several_blocks : 0);
    return (std::min(earlier, reader - 1) + 1) | (mark & ~mark_reader) | (mark != 0 ? flags : 0);
}

struct MarkedLanes {
    u32 fresh = 0;            ///< how many elements had not been read
    bool has_blocks = false;  ///< an element has been read by several blocks
};

/// Each of `lanes` reads the one of 16 marks in a row that has its number. `reader` is that of lane 0.
MarkedLanes mark_half(ReadMark* marks, u32 lanes, u32 reader, const BlockOrdering& ordering);
/// Like two calls of mark_half() in which all lanes run.
MarkedLanes mark_halves(ReadMark* low, ReadMark* high, u32 reader, const BlockOrdering& ordering);

/// Adds the marks that other blocks have left. Returns how many elements both had.
u32 merge_marks(std::span<ReadMark> marks, std::span<const ReadMark> others);

}  // namespace gridlens::check
