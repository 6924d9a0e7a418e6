// Which registers hold a value that something will need. Unlike Liveness, this does not count a read by an op whose own
// result is never needed, and it knows what calls, returns and the search for endless loops read.
#pragma once

#include "gpu/sim/decode/basic_blocks.h"
#include "gpu/sim/decode/decoder.h"

namespace gridlens::sim {

/// Calls `each(ref)` for every row of the slots.
template <class Each>
void for_each_row(std::span<const ParameterSlot> slots, const Each& each) {
    for (const ParameterSlot& slot : slots) {
        for (u32 row = 0; row < slot.rows; ++row) each(row_of(slot, row));
    }
}

/// Like for_each_result(), with the results of a call.
template <class Each>
void for_each_written(const Routine& routine, const Op& op, const Each& each) {
    for_each_result(op, each);
    if (op.flow == Flow::Call) for_each_row(routine.calls[op.target].results, each);
}

class NeededRegisters {
public:
    /// `routine` must outlive this object, and its ops must keep their places.
    explicit NeededRegisters(const Routine& routine);

    u32 blocks() const { return static_cast<u32>(starts_.size() - 1); }
    /// The place of a basic block's first op; for blocks(), the number of ops.
    u32 start(u32 block) const { return starts_[block]; }
    const std::vector<u32>& successors(u32 block) const { return successors_[block]; }
    /// The words of the registers that are needed at the start of a basic block, in order.
    const std::vector<u32>& at_start(u32 block) const { return at_start_[block]; }

    // A walk back through a basic block.
    void go_to_end(u32 block);
    /// Goes to before the op. False if the op itself is not needed.
    bool step_back(const Op& op);
    bool has(Ref ref) const { return ref && ref.bank == Bank::Frame && walks_[ref.word] == walk_; }

private:
    void add(u32 word);

    const Routine& routine_;
    std::vector<u32> starts_;
    ptx::Graph successors_;
    std::vector<std::vector<u32>> at_start_;
    std::vector<u32> walks_;  ///< by word: `walk_` if the register is needed
    std::vector<u32> added_;  ///< in this walk
    u32 walk_ = 0;
};

}  // namespace gridlens::sim
