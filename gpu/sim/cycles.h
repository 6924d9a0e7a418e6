// Finds that a loop has come back to a state that it was in. If the registers that decide when it ends repeat, and the
// memory that they are computed from has not changed, it goes round in the same way for ever.
#pragma once

#include "gpu/ptx/loops.h"
#include "gpu/sim/code.h"

namespace gridlens::sim {

/// One loop of one routine.
struct Loop {
    Loop(const Routine& routine, const Op& closing_branch, u32 user_line, const ptx::LoopFacts& known);

    /// Whether all of the other loop, which is in the same routine, lies in this one.
    bool contains(const Loop& other) const { return branch.target <= other.branch.target && &other.branch <= &branch; }

    const Op& branch;
    u32 line;
    const ptx::LoopFacts& facts;
    std::vector<Ref> registers;  ///< those that have a say in when it ends
};

/// Follows some lanes of a warp through one stay in a loop. It keeps the state of every iteration whose number is a
/// power of two, and compares the later ones with that (Brent's algorithm).
class LoopWatch {
public:
    LoopWatch(const Loop& watched, const Context& context);

    /// Call it at each iteration's end. True if the state is that of an earlier one since restart().
    bool repeats(const Context& context);
    /// Whether it has repeated, and has not shown since that it stopped doing so.
    bool is_cycling() const { return period_ != 0; }
    void restart();

    /// Whether lanes that take `next`'s backward branch may have left the watched loop.
    bool is_ended_by(const Loop& next, const Context& context) const;

    const Loop* loop;
    u32 lanes;
    u64 epoch = 0;       ///< see ProgressWatch
    u32 idle_polls = 0;  ///< iterations since its memory changed, or since it gave way
    u64 polls = 0;       ///< iterations in all
    u32 proofs = 0;

private:
    /// Calls `each(number)` for the parts of the state, until that returns false.
    template <class Each>
    bool for_each_part(const Context& context, const Each& each) const;

    u64 frame_serial_;
    u32 frame_depth_;
    std::vector<u64> state_;
    u64 since_kept_ = 0, next_kept_ = 0, period_ = 0;
};

/// A warp's watches: for each group of its lanes, the loops that they are in.
using CycleWatch = std::vector<LoopWatch>;

}  // namespace gridlens::sim
