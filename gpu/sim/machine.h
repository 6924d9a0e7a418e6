// Runs waves of blocks of one launch, one warp's turn at a time, in the order that gpu/record/time.h describes.
#pragma once

#include "gpu/base/control.h"
#include "gpu/sim/addresses.h"
#include "gpu/sim/block_queue.h"
#include "gpu/sim/memory.h"
#include "gpu/sim/paths.h"
#include "gpu/sim/progress_watch.h"

namespace gridlens::check {
class Recorder;
}

namespace gridlens::sim {

inline constexpr u32 deepest_call = 1024;
inline constexpr u32 most_stack_bytes = 512 << 10;  ///< for a thread, as on a GPU

class TaintTracker;

/// Follows a run at the level of the source. It needs Detail::Watched.
class Watcher {
public:
    virtual ~Watcher() = default;

    /// The context's lanes are at `note`. Returning true stops the turn there; the next run_turn() asks again.
    virtual bool pauses_at(const Note& note, const Context& context) = 0;
    /// They are about to return from the context's frame, or to exit.
    virtual void leaving(const Context& /*context*/, bool /*exits*/) {}
};

/// Every array that a launch can aim at: the buffers, the module's variables, shared arrays, local arrays, and
/// these three.
enum class LastArray : u8 { Stack = 3, Parameters = 2, Nothing = 1 };

/// The array that an address is aimed at, if that is one in global, constant or shared memory; otherwise it has no
/// bytes.
struct Target {
    u32 array = 0;
    u64 origin = 0, bytes = 0;  ///< the address of its first byte, and its size
};

class Machine {
public:
    /// Throws BadInput if the launch's arguments do not fit its kernel.
    Machine(const Job& job, const Launch& launch, Memory& memory, Detail detail);
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;

    std::vector<Listener*> listeners;
    /// Set where it is the only listener, which lets tuned code tell it of the most common access in a shorter way.
    check::Recorder* only_recorder = nullptr;
    Watcher* watcher = nullptr;
    TaintTracker* tracker = nullptr;  ///< Detail::Tracked needs one

    /// Makes the blocks of these ranks the wave in flight. The wave before it has ended.
    void start(std::span<const u32> blocks);
    /// The same for the queue's blocks before position `end`, of which there may be none. If they come to wait for
    /// global memory, later blocks of the queue join the wave. The queue must last until the wave has ended.
    void start(BlockQueue& queue, u64 end);

    /// Finds the warp whose turn it is, opening barriers as needed. False when the wave has ended.
    bool next_turn();
    /// Runs that warp. False if the watcher paused it. After an exception the machine is of no further use.
    bool run_turn(Control& control);
    /// Runs the wave to its end.
    void finish(Control& control);

    /// Whether the launch was stopped for making no progress.
    bool halted() const { return halted_; }
    /// How many ops it has run.
    u64 work() const { return work_; }
    /// The most blocks that have been in flight at once.
    u32 most_in_flight() const { return static_cast<u32>(std::max<std::size_t>(blocks_.size(), 1)); }

    const std::vector<Array>& arrays() const { return arrays_; }
    std::span<const Block> blocks() const { return std::span(blocks_).first(in_flight_); }
    const Warp& current_warp() const { return blocks_[slot_].warps[warp_]; }

    Memory& memory() { return memory_; }
    Detail detail() const { return detail_; }

    // For the ops.
    const u32* constants() const { return code_->prologue.empty() ? code_->constants.data() : constants_.words.data(); }
    const LaunchShape& shape() const { return shape_; }
    const Job& job() const { return job_; }
    const Code& code() const { return *code_; }
    const u32* warp_specials(u32 warp) const { return &warp_specials_[u64{warp} * WarpRows * narrow_words]; }
    std::span<std::byte> parameters() { return parameters_; }
    Segment& segment(u32 array) { return memory_.segments[array]; }
    u32 first_shared_array() const { return first_shared_array_; }
    u32 first_local_array() const { return first_shared_array_ + shared_arrays_; }
    u32 last_array(LastArray which) const { return static_cast<u32>(arrays_.size()) - static_cast<u32>(which); }
    /// An address of a whole program's, as one in the window of the array that it is aimed at. Others stay as they are.
    u64 in_window(u64 address) const;
    /// Takes an address that in_window() gave.
    u32 array_at(u64 address) const;
    [[gnu::always_inline]] Target target_of(u64 address) const {
        const u64 window = window_of(address);
        if (window - first_window < buffers_) return targets_[window - first_window];
        if (window - shared_windows < shared_arrays_) return targets_[first_shared_array_ + window - shared_windows];
        return far_target_of(address);
    }
    FramePool& frames() { return frames_; }
    void add_work(u64 ops) { work_ += ops; }
    /// How many barriers a block in flight has passed, and how many loops a warp had gone round at its latest store.
    u64& barriers_passed(const Block& block) { return paces_[block.warps[0].place.slot].barriers; }
    u64& stored_at(const Warp& warp) { return paces_[warp.place.slot].stored_at[warp.place.warp]; }
    const ptx::SyncAnalysis& analysis() const { return analysis_; }
    ProgressWatch& progress() { return progress_; }
    bool has_more_blocks() const { return queue_ != nullptr && !queue_->empty(); }
    /// Adds as many of the queue's blocks to the wave as a GPU has room for. False if that is none.
    bool begin_more_blocks();

    /// A frame for `lanes`, with its part of their stacks zeroed. Null if that would pass a limit.
    Frame* push_frame(Warp& warp, u32 lanes, const Routine& routine, Frame* caller);
    void report(const Fault& fault) const {
        for (Listener* listener : listeners) listener->failed(fault);
    }
    void report_unset(const Warp& warp) const {
        for (Listener* listener : listeners) listener->met_unset(warp.place);
    }
    /// `site` is for a failed assert().
    void report(FindingKind kind, const Warp& warp, u32 lanes, u32 line, std::string detail, AssertSite site = {});
    /// Reports no-progress and stops the launch.
    void halt(const Warp& warp, u32 lanes, u32 line, std::string detail, Halt why = Halt::Stuck);
    /// Reports the fault and stops the launch.
    void halt(const Fault& fault);
    /// Stops the launch, and reports nothing.
    void stop();

private:
    struct Pace {
        u64 barriers = 0;
        std::array<u64, warp_size> stored_at{};
    };

    static std::vector<Array> arrays_of(const Job& job, const Code& code, const LaunchShape& shape);
    void find_targets();
    Target far_target_of(u64 address) const;
    Block new_block() const;
    void run_prologue();
    void begin_wave(BlockQueue* queue);
    /// `slot` is free, or is the next after those in flight.
    void begin_block(u32 slot, u32 rank);
    void begin_warp(Warp& warp);
    void end_warp(const Warp& warp);
    /// Between rounds of turns. False if no warp of the block can go on.
    bool prepare_round(Block& block);

    const Job& job_;
    LaunchShape shape_;
    std::optional<u64> last_warp_;
    Memory& memory_;
    Detail detail_;
    std::shared_ptr<const Code> code_;
    std::vector<Array> arrays_;
    std::vector<std::byte> parameters_;
    Words warp_specials_;
    u32 buffers_, first_shared_array_, shared_arrays_;
    std::vector<Target> targets_;  ///< by array, in its own window; those before the local ones
    Frame constants_;
    FramePool frames_;
    std::vector<Block> blocks_;
    std::vector<Pace> paces_;  ///< by slot
    u32 in_flight_ = 0, slot_ = 0, warp_ = 0;
    u64 work_ = 0, live_warps_ = 0;
    bool halted_ = false;
    const ptx::SyncAnalysis& analysis_;
    ProgressWatch progress_;
    u32 registers_;  ///< of a thread; 0 if that is not known
    BlockQueue* queue_ = nullptr;
    mutable Placement latest_placement_;  ///< the next address is likely to be in it too
};

/// Runs the warp until it ends, waits at a barrier or gives way while spinning. False if the watcher paused it.
bool run_warp(Context& context, Control& control);

/// Opens the barriers at which all the threads that they wait for have arrived, and reports those that diverge.
void open_barriers(Machine& machine, Block& block);

/// Puts the running lanes' values into the warp's Meeting.
void join_meeting(const Op& op, Context& context);
/// Runs the ops of the paths whose members are all there, and lets them go on.
void hold_meetings(Context& context);

}  // namespace gridlens::sim
