// Finds that a loop has come back to a state that it was in. If the registers that decide when it ends repeat, and the
// memory that they are computed from has not changed, the loop goes round in the same way for ever.
#pragma once

#include "gpu/ptx/loops.h"
#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// One loop of one routine.
struct Loop {
    Loop(const Routine& routine, const Op& closing_branch, u32 user_line, const ptx::LoopFacts& known);

    /// Whether all of the other loop, which is in the same routine, lies in this one.
    bool contains(const Loop& other) const { return branch.target <= other.branch.target && &other.branch <= &branch; }

    const Op& branch;
    u32 line;
    const ptx::LoopFacts& facts;
    std::vector<Ref> registers;  ///< the registers that have a say in when the loop ends
};

/// Follows some lanes of a warp through one stay in a loop. The detector keeps the state of every iteration whose
/// number is a power of two, and compares the later ones with that (Brent's algorithm).
class CycleDetector {
public:
    CycleDetector(const Loop& watched, const OpContext& context);

    /// Call this at each iteration's end. True if the state is that of an earlier one since restart().
    bool repeats(const OpContext& context);
    /// Whether the state has repeated, and has not broken that cycle since.
    bool is_cycling() const { return period_ != 0; }
    void restart();

    /// Whether lanes that take `next`'s backward branch may have left the watched loop.
    bool is_ended_by(const Loop& next, const OpContext& context) const;

    const Loop* loop;
    u32 lanes;
    u64 epoch = 0;       ///< see HangDetector
    u32 idle_polls = 0;  ///< iterations since the loop's memory changed, or since the lanes gave way
    u64 polls = 0;       ///< iterations in all
    u32 proofs = 0;

private:
    /// Calls `each(number)` for the parts of the state, until that returns false.
    template <class Each>
    bool for_each_part(const OpContext& context, const Each& each) const;

    u64 frame_serial_;
    u32 frame_depth_;
    std::vector<u64> state_;
    u64 since_kept_ = 0, next_kept_ = 0, period_ = 0;
};

}  // namespace gridlens::sim
