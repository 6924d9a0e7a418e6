#include "gpu/check/threads.h"

#include <algorithm>

namespace gridlens::check {
namespace {

u32 count_of(u32 lanes) { return lanes == ~0U ? warp_size : static_cast<u32>(std::popcount(lanes)); }

}  // namespace

Threads::Threads(const LaunchShape& shape, bool keep_cells)
    : warps_per_block_(shape.warps_per_block()),
      cells_(std::make_shared<HostStore>(keep_cells ? shape.threads() * sizeof(ThreadCell) : 0)) {
    for (u64 rank = 0; rank < shape.block.count(); ++rank) {
        const Dim3 index = index_of(rank, shape.block);
        thread_indices_.push_back(index.x | index.y << 10 | index.z << 20 | ThreadCell::ran);
    }
    counts_.launched = counts_.not_run = shape.threads();
    counts_.warps = shape.grid.count() * warps_per_block_;
}

void Threads::warp_begins(const WarpPlace& warp) {
    if (number_of(warp) >= warps_.size()) warps_.resize(number_of(warp) + 1);
    state_of(warp) = {};
}

void Threads::accessed(const WarpPlace& warp, const WarpAccess& access, const Array& array) {
    WarpState& state = state_of(warp);
    const bool stores = access.operation != Operation::Read;
    state.outside |= access.outside;
    if (array.space == MemorySpace::Shared) state.other |= access.lanes();
    if (array.space == MemorySpace::Global) (stores ? state.wrote : state.read) |= access.done;
    if (!array.buffer) return;

    const u32 size = element_bytes(array, access);
    const auto buffer = static_cast<u16>(*array.buffer + 1);
    u32 fresh = access.lanes() & ~(stores ? state.stored : state.reached);
    if (fresh == ~0U && access.adjacent && access.bytes == size) {
        const auto first = static_cast<i32>(covered(access.offsets[0], 1, size).first);
        for (u32 lane = 0; lane < warp_size; ++lane) state.element[lane] = first + static_cast<i32>(lane);
        state.buffer.fill(buffer);
        fresh = 0;
    }
    for (const u32 lane : EachLane(fresh)) {
        const i64 index = covered(access.offsets[lane], 1, size).first;
        state.element[lane] = static_cast<i32>(std::clamp<i64>(index, INT32_MIN, INT32_MAX));
        state.buffer[lane] = buffer;
    }
    state.reached |= access.lanes();
    if (stores) state.stored |= access.lanes();
}

void Threads::cells_of(const WarpPlace& warp, std::span<ThreadCell> into) const {
    const WarpState& state = warps_[number_of(warp)];
    const auto flags_of = [&state](u32 lane) {
        return (state.wrote >> lane & 1) * ThreadCell::wrote | (state.read >> lane & 1) * ThreadCell::read |
               (state.other >> lane & 1) * ThreadCell::other | (state.outside >> lane & 1) * ThreadCell::out_of_bounds;
    };
    const auto uniform = [&warp](u32 lanes) { return lanes == 0 || lanes == warp.lanes; };
    const bool alike = uniform(state.wrote) && uniform(state.read) && uniform(state.other) && uniform(state.outside);
    const u32 common = flags_of(0);
    const u32* indices = &thread_indices_[u64{warp.warp} * warp_size];
    const u32 block = warp.block;
    const auto sm = static_cast<u16>(warp.sm);
    for (u32 lane = 0; lane < into.size(); ++lane) {
        into[lane] = {block, indices[lane] | (alike ? common : flags_of(lane)), state.element[lane], state.buffer[lane],
                      sm};
    }
}

void Threads::warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) {
    const u32 threads = count_of(warp.lanes);
    if (cells_->bytes() != 0) cells_of(warp, cells_->writable<ThreadCell>().subspan(warp.first_thread, threads));

    const WarpState& state = state_of(warp);
    const u32 masked = warp.lanes & ~(state.wrote | state.read | state.other | state.outside);
    counts_.not_run -= threads;
    if (state.outside != 0) counts_.out_of_bounds += count_of(state.outside);
    if (masked != 0) {
        counts_.masked += count_of(masked);
        ++(masked == warp.lanes ? counts_.fully_masked_warps : counts_.partly_masked_warps);
    }
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (lanes[at] == 0) continue;
        if (lines[at] >= line_threads_.size()) line_threads_.resize(lines[at] + 1);
        line_threads_[lines[at]] += count_of(lanes[at]);
    }
}

void Threads::summarize(LaunchSummary& summary) const {
    summary.threads = counts_;
    for (u32 line = 0; line < line_threads_.size(); ++line) {
        if (line_threads_[line] != 0) summary.line_threads[line] = line_threads_[line];
    }
}

}  // namespace gridlens::check
