// The blocks of a launch that have not begun, and how many of them a GPU holds at once.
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

/// How many such blocks an H100 holds at once. `shared_bytes` is a block's static and dynamic shared memory, and
/// `registers` is 0 if a thread's are not known.
constexpr u64 resident_blocks(const LaunchShape& shape, u64 shared_bytes, u32 registers) {
    constexpr u64 sms = 132, sm_blocks = 32, sm_warps = 64, sm_registers = 65536, sm_shared = 228 << 10;
    constexpr u64 reserved_shared = 1024, shared_step = 128, register_step = 8;
    const u64 warp_registers = ceil_div(std::max(registers, 1U), register_step) * register_step * warp_size;
    const u64 by_warps = std::min(sm_warps, sm_registers / warp_registers) / shape.warps_per_block();
    const u64 by_shared = sm_shared / (ceil_div(shared_bytes + reserved_shared, shared_step) * shared_step);
    return sms * std::max<u64>(std::min({sm_blocks, by_warps, by_shared}), 1);
}

}  // namespace gridlens::sim
