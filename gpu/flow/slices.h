// Finds the blocks of a launch that an element's value can depend on, or can reach. Following values is slow, so only
// those blocks are followed. Each function runs the whole launch once, with its blocks one after another.
#pragma once

#include "gpu/flow/history.h"
#include "gpu/sim/executor.h"

namespace gridlens::flow {

/// Which block read what which other block wrote.
class BlockDependences {
public:
    /// `arrays` are the launch's followed_arrays(). The executor has not run yet.
    BlockDependences(sim::Executor& executor, std::span<const Array> arrays, Control& control);

    /// The ranks of the block that wrote the element last, of the blocks whose results that block read, and so on.
    std::vector<u32> leading_to(Element element) const;

private:
    std::vector<std::vector<u32>> writers_;   ///< by array and index: 1 + the rank of the latest, or 0
    std::vector<std::pair<u32, u32>> edges_;  ///< a block, and an earlier block that it needs; sorted by the first
};

/// The ranks of the blocks that touch the element, or anything that those blocks write, and so on.
std::vector<u32> blocks_reached_from(Element element, sim::Executor& executor, std::span<const Array> arrays,
                                     Control& control);

/// Calls `each(index)` for every element of the array that the access reaches within bounds.
template <class Each>
void for_each_element(const WarpAccess& access, const Array& array, const Each& each) {
    for (const u32 lane : EachLane(access.done)) {
        const IndexRange range = covered(access.offsets[lane], access.bytes, array.type.bytes);
        for (i64 index = range.first; index <= range.last; ++index) {
            if (static_cast<u64>(index + 1) * array.type.bytes <= array.bytes) each(static_cast<u32>(index));
        }
    }
}

}  // namespace gridlens::flow
