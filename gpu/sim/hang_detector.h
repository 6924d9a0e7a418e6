// Tells the loops of a wave that work from those that wait and those that cannot end.
//
// A loop that waits gives way to other warps. When the blocks in flight do nothing but wait for global memory, later
// blocks begin beside them, as on a GPU. The launch is stopped as stuck when no thread can get any further.
//
// An epoch is a span of time in which no memory changes that has a say in a watched loop. The detector counts
// iterations and not seconds, so its result is the same on every computer and in every DecodeMode.
#pragma once

#include <map>

#include "gpu/ptx/sync_analysis.h"
#include "gpu/sim/warp.h"

namespace gridlens::check {
class Recorder;
}

namespace gridlens::sim {

class HangDetector final : private Listener {
public:
    /// A warp's loops are all watched from this many iterations on, and probed at each multiple of the second number.
    static constexpr u64 first_watched_iteration = u64{1} << 14, iterations_between_probes = 64;

    explicit HangDetector(Executor& executor) : executor_(executor) {}

    /// Up to this many iterations of a warp's loops, looped() need only hear of the probes.
    u64 unwatched_iterations() const { return watches_all_ ? 0 : first_watched_iteration; }

    /// Why lanes should give way to other warps, apart from what the detector finds itself.
    enum class YieldReason : u8 { None, Spinning, LongLoop };
    /// The context's lanes take a backward branch, which has been counted. False if they give way, or the launch stops.
    bool looped(const Op& branch, const OpContext& context, YieldReason reason);

    void wave_begins() {
        if (is_used_) forget_wave();
    }
    /// Every warp has had its time slice, and `live_warps` have not ended. This call may begin later blocks, or stop
    /// the launch.
    void round_ends(u64 live_warps);

private:
    void accessed(const WarpPlace& warp, const WarpAccess& access) override;
    void block_synced(u32 slot) override { synced_epochs_[slot] = epoch_; }

    void forget_wave();
    const Loop& loop_of(const Op& branch, const OpContext& context);
    CycleDetector& detector_of(const Op& branch, const OpContext& context);
    /// Follows the memory that steers the loop. False if that memory is followed already.
    bool follow(const Loop& loop);
    void begin_epoch();
    void note_work();
    bool poll(CycleDetector& watch, YieldReason reason);

    u32 cycling_lanes(const Warp& warp) const;
    bool is_stuck() const;
    /// Stops the launch at the first warp that polls or cycles.
    void halt(Halt why, const std::string& detail, bool device_is_full);

    Executor& executor_;
    std::optional<bool> kernel_polls_;
    std::map<std::pair<const Op*, u32>, Loop> loops_;  ///< by branch and line

    // Of the wave in flight.
    bool is_used_ = false, watches_all_ = false;
    std::set<const Loop*> followed_;
    std::set<ptx::Site> steering_;  ///< of those loops
    std::set<u32> steering_arrays_;
    check::Recorder* only_recorder_ = nullptr;  ///< the executor's, while this is a listener too
    std::map<u32, u64> synced_epochs_;          ///< by slot: that of the block's latest barrier
    u64 epoch_ = 1, live_warps_ = 0;

    // In this epoch.
    bool has_cycles_ = false;
    u64 global_polls_ = 0;  ///< iterations of warps in loops that poll global memory
    // Since a warp last did work.
    u64 waits_ = 0, idle_rounds_ = 0;  ///< iterations of warps in loops that only wait, and rounds
    bool waits_for_blocks_ = false;
    // In this round.
    bool has_polled_long_ = false;
};

}  // namespace gridlens::sim
