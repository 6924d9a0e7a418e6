// Builds the thread cells, and counts threads by state and by line.
#pragma once

#include "gpu/check/thread_cells.h"

namespace gridlens::check {

class ThreadRecorder {
public:
    /// Several recorders may fill in the same `cells`, each for blocks of its own.
    ThreadRecorder(const LaunchShape& shape, std::shared_ptr<ThreadCells> cells, bool shortcuts);

    void warp_begins(const WarpPlace& warp);
    void accessed(const WarpPlace& warp, const WarpAccess& access, const Array& array);
    void printed(const WarpPlace& warp, u32 lane) { state_of(warp).other |= 1U << lane; }
    void warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes);

    /// Whether record_coalesced() can stand in for accessed(): all the warp's lanes have their element already, or none
    /// has.
    bool can_record_coalesced(const WarpPlace& warp, bool writes) const {
        const WarpState& state = warps_[number_of(warp)];
        const u32 known = writes ? state.stored : state.reached;
        return known == 0 || known == ~0U;
    }
    /// `indices` are those of the first element of each half.
    [[gnu::always_inline]] void record_coalesced(const WarpPlace& warp, const CoalescedAccess& access,
                                                 std::array<u64, 2> indices) {
        WarpState& state = state_of(warp);
        if ((access.writes ? state.stored : state.reached) == 0) {
            state.pattern = {
                {static_cast<u32>(indices[0]), static_cast<u32>(indices[1])}, 1, static_cast<u16>(access.array + 1)};
        }
        state.reached = ~0U;
        if (access.writes) state.stored = ~0U;
        (access.writes ? state.wrote : state.read) = ~0U;
    }

    /// The cell so far of a thread whose warp has begun, while its block is in flight.
    ThreadCell cell_of(const WarpPlace& warp, u32 lane) const;

    /// Takes over the other's counts.
    void absorb(ThreadRecorder& other);

    /// The cells and the counts of the warps that have ended.
    const std::shared_ptr<ThreadCells>& cells() const { return cells_; }
    void summarize(LaunchSummary& summary) const;

private:
    struct Lanes {
        u32 wrote = 0, read = 0, other = 0, outside = 0;
        u32 stored = 0, reached = 0;  ///< the lanes whose element is that of a store, and of any access
    };
    struct WarpState : Lanes {
        WarpPattern pattern;  ///< without its flags
        // Only if the pattern is `listed`.
        std::array<i32, warp_size> element{};
        std::array<u16, warp_size> buffer{};

        u8 flags_of(u32 lane) const;
        ThreadActivity activity_of(u32 lane) const;
        void reach(const WarpAccess& access, u32 lanes, u32 size, u16 number);
    };

    std::size_t number_of(const WarpPlace& warp) const { return warp.slot * warps_per_block_ + warp.warp; }
    WarpState& state_of(const WarpPlace& warp) { return warps_[number_of(warp)]; }
    void keep(const WarpPlace& warp, const WarpState& state);
    /// `alike` says that all the warp's lanes have the same flags.
    void list(const WarpPlace& warp, const WarpState& state, bool alike);

    u64 warps_per_block_;
    std::shared_ptr<ThreadCells> cells_;
    bool keeps_, shortcuts_;
    std::vector<WarpState> warps_;
    std::vector<u64> line_threads_;  ///< by line
    ThreadCounts counts_;
    u64 ended_ = 0;  ///< threads
};

}  // namespace gridlens::check
