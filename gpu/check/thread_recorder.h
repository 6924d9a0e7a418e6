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

    /// Like accessed(). In a buffer, each lane is on one whole element.
    [[gnu::always_inline]] void record_row(const WarpPlace& warp, const RowAccess& row, const Array& array) {
        WarpState& state = state_of(warp);
        const u32 fresh = state.note(array, !row.reads(), row.lanes, 0);
        if (fresh == 0) return;
        const auto buffer = static_cast<u16>(*array.buffer + 1);
        if (fresh != ~0U || row.spacing == Spacing::Scattered) return state.reach(row.places, fresh, buffer, true);
        state.pattern = {{row.places[0], row.places[half_lanes]}, static_cast<u32>(row.spacing), buffer};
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
        std::array<u32, warp_size> element{}, buffer{};

        /// Returns the lanes that get their element from this access.
        [[gnu::always_inline]] u32 note(const Array& array, bool stores, u32 done, u32 blocked) {
            if (array.space == MemorySpace::Shared) other |= done | blocked;
            if (array.space == MemorySpace::Global) (stores ? wrote : read) |= done;
            const u32 fresh = array.buffer ? (done | blocked) & ~(stores ? stored : reached) : 0;
            reached |= fresh;
            if (stores) stored |= fresh;
            return fresh;
        }
        void reach(const std::array<u32, warp_size>& elements, u32 lanes, u16 number, bool seeks_pattern);
        /// Makes the pattern `listed`.
        void spell_out();
        u32 flags_of(u32 lane) const;
        ThreadActivity activity_of(u32 lane) const;
    };

    std::size_t number_of(const WarpPlace& warp) const { return warp.slot * warps_per_block_ + warp.warp; }
    WarpState& state_of(const WarpPlace& warp) { return warps_[number_of(warp)]; }
    void keep(const WarpPlace& warp, WarpState& state);
    void list(const WarpPlace& warp, WarpState& state);

    u64 warps_per_block_;
    std::shared_ptr<ThreadCells> cells_;
    bool keeps_, shortcuts_;
    std::vector<WarpState> warps_;
    std::vector<u64> line_threads_;  ///< by line
    ThreadCounts counts_;
    u64 ended_ = 0;  ///< threads
};

}  // namespace gridlens::check
