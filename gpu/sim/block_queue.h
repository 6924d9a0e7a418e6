// The blocks of a launch that have not begun.
#pragma once

#include "gpu/launch/launch.h"
#include "gpu/record/time.h"

namespace gridlens::sim {

class BlockQueue {
public:
    /// Has the launch's blocks from position `first` of the order on.
    BlockQueue(const LaunchShape& shape, Order order = {}, u64 first = 0)
        : order_(order), blocks_(static_cast<u32>(shape.grid.count())), taken_(first), end_(blocks_) {}

    /// Leaves out the blocks from this position on.
    void cut_at(u64 end) { end_ = std::min(end_, end); }

    /// The position of the next block.
    u64 taken() const { return taken_; }
    bool empty() const { return taken_ >= end_; }
    /// The next block's rank.
    u32 take() {
        const auto position = static_cast<u32>(taken_++);
        return order_.seed == 0 ? position : block_at(order_, position, blocks_);
    }

private:
    Order order_;
    u32 blocks_;
    u64 taken_, end_;
};

}  // namespace gridlens::sim
