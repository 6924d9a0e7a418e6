// Lets blocks on several threads update the same elements with atomics whose results nothing uses.
//
// A worker only logs such an atomic. The logs are applied in the order of their blocks, so every element goes through
// the same values as on one thread, and even a sum of floats is the same to the bit. That holds only while nothing else
// uses the array, which check::Recorder::absorb() finds out.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "gpu/check/row_access.h"
#include "gpu/ptx/sync_analysis.h"
#include "gpu/sim/array_table.h"
#include "gpu/sim/memory.h"

namespace gridlens::sim {

/// The atomics of some blocks in a row, in the order in which they ran.
struct LoggedAtomics {
    /// Atomics of one op on one array. Its lanes are those from the end of the run before it.
    struct Run {
        const Op* op = nullptr;
        u32 array = 0;
        std::size_t lanes_end = 0;
    };

    u64 first_block = 0, end_block = 0;
    std::vector<Run> runs;
    /// By lane: the offset divided by the op's size, and the operand's one or two words.
    std::vector<u32> places, operands;
};

/// What the workers of one launch share. Any of them may call any function.
class DeferredAtomics {
public:
    /// `may_defer` has a flag for each array in global memory. The workers take the blocks from `first_block` on.
    DeferredAtomics(Memory& memory, const ArrayTable& arrays, const std::vector<bool>& may_defer, u64 first_block);

    /// Whether the array's atomics are logged. The first atomic on the array decides that, by whether it `can_wait`.
    /// Throws Cancelled for one that cannot wait, if earlier ones are waiting.
    bool decide(u32 array, bool can_wait);
    bool is_deferred(u32 array) const { return array < uses_.size() && uses_[array] == Use::Deferred; }

    /// Applies the atomics, now or as soon as those of all earlier blocks are applied, and leaves `log` empty.
    void hand_in(LoggedAtomics& log);
    /// Waits for all earlier blocks, and then applies what there is so far.
    void apply_in_turn(LoggedAtomics& log);
    /// For a worker that gives up. Those that wait for it throw Cancelled.
    void abandon();

private:
    enum class Use : u8 { Unknown, Deferred, Direct };

    void apply(LoggedAtomics& log);

    Memory& memory_;
    const ArrayTable& arrays_;
    std::vector<std::atomic<Use>> uses_;
    std::mutex mutex_;
    std::condition_variable turn_changed_;
    u64 next_block_;                        ///< the atomics of all blocks before it are applied
    std::map<u64, LoggedAtomics> waiting_;  ///< by first block
    std::vector<LoggedAtomics> spare_;      ///< empty, and kept for their memory
    std::size_t waiting_lanes_ = 0;
    bool abandoned_ = false;
};

/// One worker's log.
class AtomicLog {
public:
    AtomicLog(DeferredAtomics& shared, const ptx::SyncAnalysis& analysis)
        : shared_(shared), sites_(analysis.deferrable_atomics()) {}

    /// Comes before the worker runs these blocks, and end_blocks() after.
    void begin_blocks(u64 first, u64 end) { std::tie(log_.first_block, log_.end_block) = std::pair(first, end); }
    void end_blocks() { shared_.hand_in(log_); }

    /// Whether this atomic must be given to add(), and not be done. Call this for every atomic.
    bool takes(const Op& op, u32 line, u32 array);
    /// `operands` is the op's first source: a row of numbers of its size, but of 4 bytes at least.
    void add(const Op& op, u32 array, u32 lanes, const u32* places, const u32* operands);

private:
    DeferredAtomics& shared_;
    const std::set<ptx::Site>& sites_;
    std::tuple<const ptx::Instruction*, u32, u32> latest_question_;
    bool latest_answer_ = false;
    LoggedAtomics log_;
};

}  // namespace gridlens::sim
