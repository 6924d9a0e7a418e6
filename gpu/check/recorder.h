// Hands a launch's events to every check, and collects what they found.
#pragma once

#include <functional>
#include <map>

#include "gpu/check/array_checks.h"
#include "gpu/check/set_memory.h"
#include "gpu/check/thread_recorder.h"

namespace gridlens::check {

/// The arrays in global memory whose reads are kept, to find read-write races. Keeping them all would be slow.
using FollowedArrays = std::map<u32, Sharing>;

struct RecorderSetup {
    LaunchShape shape;
    std::span<const Array> arrays;   ///< the job's buffers come first; all must outlive the Recorder
    std::vector<BufferUse> earlier;  ///< for each buffer
    u32 sm_count = 1;
    bool keep_thread_cells = true;
    FollowedArrays followed;
    bool shortcuts = true;  ///< false to take every lane by itself, which must give the same result
    /// For a replay: the launch's faults. An element that one counts as unset is marked once a thread has touched it.
    std::span<const Fault> known_faults;
    const ptx::SyncAnalysis* analysis = nullptr;  ///< of the kernel
};

struct RecordedLaunch {
    LaunchSummary summary;
    std::shared_ptr<const Store> threads;
    std::vector<std::shared_ptr<const Store>> elements;  ///< the cells of each buffer
};

class Recorder final : public Listener {
public:
    /// The recorder fills in `thread_cells`, or cells of its own if that is null.
    explicit Recorder(RecorderSetup setup, std::shared_ptr<ThreadCells> thread_cells = nullptr);

    void block_begins(u32 slot) override;
    void warp_begins(const WarpPlace& warp) override;
    void accessed(const WarpPlace& warp, const WarpAccess& access) override;
    void printed(const WarpPlace& warp, u32 lane, const std::string& text) override;
    void block_synced(u32 slot) override;
    void grid_synced() override;
    void lanes_synced(const WarpPlace& warp, u32 lanes) override { orderings_[warp.slot].sync_lanes(warp.warp, lanes); }
    void fenced(const WarpPlace& warp, u32 lanes) override { orderings_[warp.slot].fence(warp.warp, lanes); }
    void met_unset(const WarpPlace& warp) override;
    void fenced_block(const WarpPlace& warp, u32 lanes) override {
        orderings_[warp.slot].fence_block(warp.warp, lanes);
    }
    void failed(const Fault& fault) override;
    void warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) override {
        threads_.warp_ends(warp, lines, lanes);
    }

    /// A quicker accessed().
    void record_row(const WarpPlace& warp, const RowAccess& row);

    // The state so far.
    const ThreadRecorder& threads() const { return threads_; }
    ElementCell cell(u32 buffer, u64 index);
    std::shared_ptr<const Store> copy_cells(u32 buffer);
    const std::vector<OutsideCell>& outside(u32 buffer) { return checks(buffer).outside(); }
    SetMemory& set_memory() { return set_; }
    const std::string& output() const { return output_; }

    /// Whether a read-write race may have gone unseen. The launch must then run again, with to_follow().
    bool missed_sharing() const { return missed_sharing_; }
    FollowedArrays to_follow() const;

    /// Whether the first warp's lanes agreed on the address of every store, and there is a write-race in global memory.
    bool races_alike() const;

    // Blocks that are independent can be checked apart, on several threads. Each thread has a worker's recorder, which
    // it empties into this Recorder now and then, between two blocks.

    /// False once the recorder has seen something that depends on the order of blocks: a block that touches what
    /// another writes, output, or any fault but a blocked access. With `atomics_may_meet`, blocks may share the
    /// elements of an array that has only atomics.
    bool can_be_absorbed(bool atomics_may_meet) const;
    /// Whether the array is all set, and has had no load or store so far.
    bool has_only_atomics(u32 array) const;
    /// A recorder for one worker. After this call, this recorder itself takes no more events.
    std::unique_ptr<Recorder> worker_recorder();
    /// Takes what a worker's recorder has found. Several threads may call this at once. False if the blocks are not
    /// independent; this Recorder is then of no use. An array whose atomics are deferred, to be done in rank order,
    /// may be shared by any blocks, but must have no other access.
    bool absorb(Recorder& worker, const std::function<bool(u32 array)>& is_deferred);
    /// Takes the bytes that the worker's blocks have set, which absorb() leaves. finish() needs those of every worker.
    void absorb_set_bytes(Recorder& worker);
    u64 bytes_in_use() const;

    /// The counts of threads and the cells so far, with no findings. The first `blocks` have ended, and none is in
    /// flight.
    RecordedLaunch so_far(u64 blocks);

    /// Ends the launch, and brings `touched` up to date for each buffer.
    RecordedLaunch finish(std::vector<BufferUse>& touched);

private:
    ArrayChecks& checks(u32 array) { return arrays_[array] ? *arrays_[array] : begin_checks(array); }
    ArrayChecks& begin_checks(u32 array);
    void record_widened(const WarpPlace& warp, const RowAccess& row);
    void watch_first_warp(const WarpPlace& warp, const WarpAccess& access);

    RecorderSetup setup_;
    LaunchSettings settings_;
    ThreadRecorder threads_;
    SetMemory set_;
    std::vector<u32> blocks_with_unset_;
    Handoffs handoffs_;
    std::vector<BlockOrdering> orderings_;              ///< by slot
    std::vector<std::unique_ptr<ArrayChecks>> arrays_;  ///< made on first use
    std::vector<ArrayChecks*> used_;
    std::vector<Fault> failures_;
    std::string output_;
    u64 same_stores_ = 0;
    bool alike_ = true, missed_sharing_ = false, printed_ = false;
    std::mutex absorbing_;
    bool aborted_ = false;  ///< a thread has failed an assertion, so what it leaves undone is no further fault
};

/// Sorts faults into the order of LaunchSummary::faults.
void sort_faults(std::vector<Fault>& faults);

/// Flags the touched cells of a buffer that these faults count as unset.
void mark_unset(CellPages& cells, std::size_t buffer, std::span<const Fault> faults);

}  // namespace gridlens::check
