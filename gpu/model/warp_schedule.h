// A model of one SM, cycle by cycle: four schedulers, each of which issues one instruction of the ready warp that has
// been back from global memory the longest.
// A warp issues in order, and waits only for an operand or at a barrier. The SM is kept full of like blocks.
#pragma once

#include <span>

#include "gpu/model/warp_code.h"

namespace gridlens::model {

inline constexpr u32 schedulers_per_sm = 4;

/// Cycles until a result can be used. Shared and local memory are near, as is what the L1 cache holds.
inline constexpr u32 arithmetic_latency = 4, near_latency = 30, far_latency = 400;

inline constexpr u32 modelled_cycles = 24000;

struct ExecutedStep {
    u32 step = 0;      ///< in WarpCode::steps
    bool far = false;  ///< a load that goes to global memory
};
using WarpPath = std::vector<ExecutedStep>;

enum class WarpActivity : u8 { Issuing, Ready, WaitingForResult, WaitingForMemory, AtBarrier, Ended };

struct WarpInterval {
    u32 from = 0, to = 0;  ///< cycles
    WarpActivity activity = WarpActivity::Ready;
    u32 line = 0;  ///< of the instruction that it issues, or waits to
};

struct WarpRow {
    u32 warp = 0;  ///< its number in the SM, counting block after block
    std::vector<WarpInterval> intervals;

    const WarpInterval& at(u32 cycle) const;
};

struct WarpSchedule {
    std::vector<WarpRow> rows;  ///< the warps of one scheduler
    std::vector<i32> issuers;   ///< for each cycle, the row that issues; -1 if none does
    u32 busy_cycles = 0;
};

/// `block` has a path for each warp, and the SM holds `blocks` copies of it. A copy that ends makes way for a new one.
/// Warp n belongs to scheduler n % 4.
WarpSchedule schedule_warps(const WarpCode& code, std::span<const WarpPath> block, u32 blocks, u32 scheduler);

}  // namespace gridlens::model
