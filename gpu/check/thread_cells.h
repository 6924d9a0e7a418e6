// The thread cells of a launch, kept by warp. Most of a cell follows from its thread's rank, and in most warps the rest
// follows from the lane's number. Such a warp takes 16 bytes, and any other 8 more for each thread.
#pragma once

#include <memory>

#include "gpu/check/access_patterns.h"
#include "gpu/record/cell_store.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::check {

/// What one thread did.
struct ThreadActivity {
    i32 element = 0;
    u16 buffer = 0;
    u8 flags = 0;  ///< the flags of its ThreadCell, shifted down by `flag_shift`
};

inline constexpr int flag_shift = std::countr_zero(ThreadCell::ran);

/// Lanes with the same buffer and flags, whose elements go up in even steps within each half of the warp.
struct WarpPattern {
    std::array<u32, 2> first{};  ///< the element of each half's first lane
    u32 step = 0;
    u16 buffer = 0;
    u8 flags = 0;
    bool listed = false;  ///< there is no such pattern, so each lane has ThreadActivity of its own

    ThreadActivity operator[](u32 lane) const {
        return {static_cast<i32>(first[lane / half_lanes] + lane % half_lanes * step), buffer, flags};
    }
};

/// Different threads may set different warps at once.
class ThreadCells final : public CellStore<ThreadCell>, public CellRuns<ThreadCell> {
public:
    /// With `keeps` false the store has no cells, and only serves cell_of().
    ThreadCells(const LaunchShape& shape, u32 sm_count, bool keeps);

    void set(const WarpPlace& warp, const WarpPattern& pattern) { patterns_[number_of(warp)] = pattern; }
    void list(const WarpPlace& warp, std::span<const ThreadActivity> lanes);

    ThreadCell cell_of(u32 block, u32 sm, u32 rank_in_block, ThreadActivity activity) const {
        return {block, indices_[rank_in_block] | u32{activity.flags} << flag_shift, activity.element, activity.buffer,
                static_cast<u16>(sm)};
    }

    Run run_from(u64 index) const override;

    /// The cells as they are, given that only blocks below `blocks` have run. Their cells never change again, so
    /// nothing is copied.
    static std::shared_ptr<const Store> so_far(std::shared_ptr<const ThreadCells> cells, u64 blocks);

private:
    u64 number_of(const WarpPlace& warp) const { return u64{warp.block} * block_warps_ + warp.warp; }
    void write_cells(u64 first, u64 count, std::byte* to) const override;

    u32 block_threads_, block_warps_, sm_count_;
    std::vector<u32> indices_;  ///< packed, by rank in the block
    HostStore pattern_store_;
    RecycledStore list_store_;  ///< the warps at a matrix's edge are few, but they reach every page of it
    WarpPattern* patterns_;
    ThreadActivity* lists_;  ///< by launch rank
};

}  // namespace gridlens::check
