// The barrier of a whole grid: this_grid().sync() in a cooperative launch, whose blocks are all in flight together.
//
// The header puts a block's barrier on each side of the grid's, and only the block's first thread waits in between.
#pragma once

#include <utility>

#include "gpu/sim/warp.h"

namespace gridlens::sim {

class Decoder;

class GridBarrier {
public:
    explicit GridBarrier(Executor& executor) : executor_(executor) {}

    /// The block in this slot has arrived. It need not wait at once.
    void arrive(u32 slot);

    /// Comes between two rounds of time slices, after the blocks' own barriers have opened. Opens the barrier if every
    /// block is there. Stops the launch if a block that is missing has ended.
    void round_ends();

    /// Whether the block waits at this barrier, and so is not stuck by itself.
    bool holds(const Block& block) const;

    /// True for the first barrier of a block after the grid's has opened, which is part of the same sync().
    bool ends_sync(u32 slot) { return slot < blocks_.size() && std::exchange(blocks_[slot].released, false); }

private:
    struct BlockState {
        bool arrived = false, released = false;
    };

    Executor& executor_;
    std::vector<BlockState> blocks_;  ///< by slot; empty until a block arrives
};

/// False, with nothing done, if the decoder's instruction is no part of a grid's sync().
bool decode_grid_sync(Decoder& decoder);

}  // namespace gridlens::sim
