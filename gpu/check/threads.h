// Builds the thread cells, and counts threads by state and by line.
#pragma once

#include <map>
#include <memory>

#include "gpu/record/events.h"

namespace gridlens::check {

class Threads {
public:
    /// With `keep_cells` false it only counts, and needs no memory for threads that have ended.
    Threads(const LaunchShape& shape, bool keep_cells);

    void warp_begins(const WarpPlace& warp);
    void accessed(const WarpPlace& warp, const WarpAccess& access, const Array& array);
    void printed(const WarpPlace& warp, u32 lane) { state_of(warp).other |= 1U << lane; }
    void warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes);

    /// The cells so far of a warp that has begun, while its block is in flight; `into` has one for each thread.
    void cells_of(const WarpPlace& warp, std::span<ThreadCell> into) const;

    /// Of the warps that have ended.
    const std::shared_ptr<HostStore>& cells() const { return cells_; }
    void summarize(LaunchSummary& summary) const;

private:
    struct WarpState {
        u32 wrote = 0, read = 0, other = 0, outside = 0;
        u32 stored = 0, reached = 0;  ///< the lanes whose element is that of a store, and of any access
        std::array<i32, warp_size> element{};
        std::array<u16, warp_size> buffer{};
    };

    std::size_t number_of(const WarpPlace& warp) const { return warp.slot * warps_per_block_ + warp.warp; }
    WarpState& state_of(const WarpPlace& warp) { return warps_[number_of(warp)]; }

    u64 warps_per_block_;
    std::shared_ptr<HostStore> cells_;
    std::vector<u32> thread_indices_;  ///< packed, by rank in the block
    std::vector<WarpState> warps_;
    std::vector<u64> line_threads_;  ///< by line
    ThreadCounts counts_;
};

}  // namespace gridlens::check
