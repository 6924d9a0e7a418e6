// Runs waves of blocks of one launch, one warp's time slice at a time, in the order that gpu/record/time.h describes.
#pragma once

#include "gpu/base/control.h"
#include "gpu/record/time.h"
#include "gpu/sim/array_table.h"
#include "gpu/sim/decode/decode.h"
#include "gpu/sim/grid_barrier.h"
#include "gpu/sim/hang_detector.h"
#include "gpu/sim/memory.h"

namespace gridlens::sim {

inline constexpr u32 deepest_call = 1024;
inline constexpr u32 most_stack_bytes = 512 << 10;  ///< for a thread, as on a GPU

class AtomicLog;
class TaintTracker;

/// For Control::set_progress().
inline float fraction_of(u64 part, u64 whole) { return static_cast<float>(part) / static_cast<float>(whole); }

/// The blocks of a launch that have not begun.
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

/// Follows a run at the level of the source. The kernel must be decoded with DecodeMode::Debug.
class Debugger {
public:
    virtual ~Debugger() = default;

    /// The context's lanes are at `point`. Returning true pauses the warp there; the next run_slice() asks again.
    virtual bool pauses_at(const StopPoint& point, const OpContext& context) = 0;
    /// The context's lanes are about to return from the context's frame, or to exit.
    virtual void leaving(const OpContext& /*context*/, bool /*exits*/) {}
    /// The context's lanes are running this shuffle.
    virtual void shuffling(const Op& /*op*/, const OpContext& /*context*/) {}
};

class Executor {
public:
    /// Throws BadInput if the launch's arguments do not fit its kernel.
    Executor(const Job& job, const Launch& launch, Memory& memory, DecodeMode mode);
    Executor(const Executor&) = delete;

    std::vector<Listener*> listeners;
    /// Set if a Recorder is the only listener. Fast code then sends it each RowAccess without a virtual call.
    check::Recorder* only_recorder = nullptr;
    AtomicLog* atomic_log = nullptr;  ///< set where other threads run blocks of the same launch
    Debugger* debugger = nullptr;
    TaintTracker* tracker = nullptr;  ///< DecodeMode::Tracked needs one

    /// Makes the block of this rank the wave in flight. The wave before it must have ended.
    void start(u32 block);
    /// Makes a wave of the queue's blocks before position `end`, of which there may be none. If they come to wait for
    /// global memory, later blocks of the queue join the wave. The queue must last until the wave has ended.
    /// A cooperative launch takes all its blocks into its first wave.
    void start(BlockQueue& queue, u64 end);

    /// Finds the warp that runs next, opening barriers as needed. False when the wave has ended.
    bool next_warp();
    /// Runs that warp for one time slice. False if the debugger paused it. After an exception the executor is of no
    /// further use.
    bool run_slice(Control& control);
    /// Runs the wave to its end.
    void finish(Control& control);

    /// Whether the launch was stopped for making no progress.
    bool halted() const { return halted_; }
    /// How many ops have run so far.
    u64 work() const { return work_; }
    /// The most blocks that have been in flight at once.
    u32 most_in_flight() const { return static_cast<u32>(std::max<std::size_t>(blocks_.size(), 1)); }

    const ArrayTable& arrays() const { return arrays_; }
    std::span<const Block> blocks() const { return std::span(blocks_).first(in_flight_); }
    const Warp& current_warp() const { return blocks_[slot_].warps[warp_]; }

    // For the ops.
    const u32* constants() const { return code_.prologue.empty() ? code_.constants.data() : constants_.words.data(); }
    const LaunchShape& shape() const { return shape_; }
    const Job& job() const { return job_; }
    const DecodedKernel& code() const { return code_; }
    const u32* warp_specials(u32 warp) const { return &warp_specials_[u64{warp} * WarpRows * narrow_words]; }
    std::span<std::byte> parameters() { return parameters_; }
    Segment& segment(u32 array) { return memory_.segments[array]; }
    FramePool& frames() { return frames_; }
    void add_work(u64 ops) { work_ += ops; }
    const ptx::SyncAnalysis& analysis() const { return analysis_; }
    HangDetector& hang_detector() { return hang_detector_; }
    bool is_cooperative() const { return cooperative_; }
    GridBarrier& grid_barrier() { return grid_barrier_; }
    std::span<Block> blocks() { return std::span(blocks_).first(in_flight_); }
    bool has_more_blocks() const { return queue_ != nullptr && !queue_->empty(); }
    /// Adds as many of the queue's blocks to the wave as a GPU has room for. False if that is none.
    bool begin_more_blocks();

    /// A frame for `lanes`, with its part of their stacks zeroed. Null if that would pass a limit.
    CallFrame* push_frame(Warp& warp, u32 lanes, const Routine& routine, CallFrame* caller);
    void report(const Fault& fault) const {
        for (Listener* listener : listeners) listener->failed(fault);
    }
    void report_unset(const Warp& warp) const {
        for (Listener* listener : listeners) listener->met_unset(warp.place);
    }
    /// Reports a failed assert() or a trap. Only an assert() has a `site`.
    void report_assertion(const OpContext& context, const Op& op, std::string detail, AssertSite site = {}) const;
    /// Reports no-progress and stops the launch.
    void halt(const Warp& warp, u32 lanes, u32 line, std::string detail, Halt why = Halt::Stuck);
    /// Reports the fault and stops the launch.
    void halt(const Fault& fault);
    /// Stops the launch, and reports nothing.
    void stop();

private:
    Block new_block() const;
    void run_prologue();
    void begin_wave(BlockQueue* queue);
    /// `slot` is free, or is the next after those in flight.
    void begin_block(u32 slot, u32 rank);
    void begin_warp(Warp& warp);
    void end_warp(const Warp& warp);
    /// Comes between two rounds of time slices. False if no warp of the block can go on.
    bool prepare_round(Block& block);

    const Job& job_;
    LaunchShape shape_;
    std::optional<u64> last_warp_;
    Memory& memory_;
    const DecodedKernel& code_;
    ArrayTable arrays_;
    std::vector<std::byte> parameters_;
    Words warp_specials_;
    CallFrame constants_;
    FramePool frames_;
    std::vector<Block> blocks_;
    u32 in_flight_ = 0, slot_ = 0, warp_ = 0;
    u64 work_ = 0, live_warps_ = 0;
    bool halted_ = false;
    const ptx::SyncAnalysis& analysis_;
    HangDetector hang_detector_;
    u32 registers_;  ///< of a thread; 0 if that is not known
    bool cooperative_;
    GridBarrier grid_barrier_{*this};
    BlockQueue* queue_ = nullptr;
};

}  // namespace gridlens::sim
