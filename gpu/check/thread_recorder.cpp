#include "gpu/check/thread_recorder.h"

#include <algorithm>
#include <utility>

#include "gpu/record/bit_words.h"

namespace gridlens::check {
namespace {

/// The elements of an access that all 32 lanes did, if they make a pattern.
std::optional<WarpPattern> pattern_of(const WarpAccess& access, u32 size, u16 buffer) {
    const auto element = [&](u32 lane) { return static_cast<u32>(covered(access.offsets[lane], 1, size).first); };
    if (access.adjacent && access.bytes == size) return WarpPattern{{element(0), element(0) + half_lanes}, 1, buffer};
    const i64 stride = access.offsets[1] - access.offsets[0];
    if (access.done != ~0U || !has_stride(access, 0, stride) || !has_stride(access, half_lanes, stride))
        return std::nullopt;
    const auto step = static_cast<i32>(element(1) - element(0));
    if (i64{step} * size != stride) return std::nullopt;
    return WarpPattern{{element(0), element(half_lanes)}, static_cast<u32>(step), buffer};
}

}  // namespace

ThreadRecorder::ThreadRecorder(const LaunchShape& shape, std::shared_ptr<ThreadCells> cells, bool shortcuts)
    : warps_per_block_(shape.warps_per_block()),
      cells_(std::move(cells)),
      keeps_(cells_->bytes() != 0),
      shortcuts_(shortcuts) {
    counts_.launched = shape.threads();
    counts_.warps = shape.grid.count() * warps_per_block_;
}

void ThreadRecorder::warp_begins(const WarpPlace& warp) {
    if (number_of(warp) >= warps_.size()) warps_.resize(number_of(warp) + 1);
    WarpState& state = state_of(warp);
    static_cast<Lanes&>(state) = {};
    state.pattern = {};
}

void ThreadRecorder::WarpState::reach(const WarpAccess& access, u32 lanes, u32 size, u16 number) {
    for (u32 lane = 0; !pattern.listed && lane < warp_size; ++lane) element[lane] = pattern[lane].element;
    if (!std::exchange(pattern.listed, true)) buffer.fill(pattern.buffer);
    for (const u32 lane : EachLane(lanes)) {
        const i64 index = covered(access.offsets[lane], 1, size).first;
        element[lane] = static_cast<i32>(std::clamp<i64>(index, INT32_MIN, INT32_MAX));
        buffer[lane] = number;
    }
}

void ThreadRecorder::accessed(const WarpPlace& warp, const WarpAccess& access, const Array& array) {
    WarpState& state = state_of(warp);
    const bool stores = access.operation != Operation::Read;
    state.outside |= access.outside;
    if (array.space == MemorySpace::Shared) state.other |= access.lanes();
    if (array.space == MemorySpace::Global) (stores ? state.wrote : state.read) |= access.done;
    const u32 fresh = access.lanes() & ~(stores ? state.stored : state.reached);
    if (fresh == 0 || !array.buffer) return;

    const u32 size = element_bytes(array, access);
    const auto buffer = static_cast<u16>(*array.buffer + 1);
    if (const auto pattern = shortcuts_ && fresh == ~0U ? pattern_of(access, size, buffer) : std::nullopt) {
        state.pattern = *pattern;
    } else {
        state.reach(access, fresh, size, buffer);
    }
    state.reached |= fresh;
    if (stores) state.stored |= fresh;
}

[[gnu::always_inline]] inline u8 ThreadRecorder::WarpState::flags_of(u32 lane) const {
    const u32 flags = ThreadCell::ran | (wrote >> lane & 1) * ThreadCell::wrote |
                      (read >> lane & 1) * ThreadCell::read | (other >> lane & 1) * ThreadCell::other |
                      (outside >> lane & 1) * ThreadCell::out_of_bounds;
    return static_cast<u8>(flags >> flag_shift);
}

ThreadActivity ThreadRecorder::WarpState::activity_of(u32 lane) const {
    if (pattern.listed) return {element[lane], buffer[lane], flags_of(lane)};
    return {pattern[lane].element, pattern.buffer, flags_of(lane)};
}

ThreadCell ThreadRecorder::cell_of(const WarpPlace& warp, u32 lane) const {
    const ThreadActivity activity = warps_[number_of(warp)].activity_of(lane);
    return cells_->cell_of(warp.block, warp.sm, warp.warp * warp_size + lane, activity);
}

[[gnu::always_inline]] inline void ThreadRecorder::keep(const WarpPlace& warp, const WarpState& state) {
    const auto unlike_first = [](u32 lanes) { return lanes ^ (0U - (lanes & 1)); };
    const u32 unlike =
        unlike_first(state.wrote) | unlike_first(state.read) | unlike_first(state.other) | unlike_first(state.outside);
    const bool alike = shortcuts_ && (unlike & warp.lanes) == 0;
    if (alike && !state.pattern.listed) {
        WarpPattern pattern = state.pattern;
        pattern.flags = state.flags_of(0);
        return cells_->set(warp, pattern);
    }
    list(warp, state, alike);
}

void ThreadRecorder::list(const WarpPlace& warp, const WarpState& state, bool alike) {
    std::array<ThreadActivity, warp_size> lanes;
    const u32 threads = lane_count(warp.lanes);
    const u8 flags = state.flags_of(0);
    for (u32 lane = 0; lane < threads; ++lane)
        lanes[lane] = alike ? ThreadActivity{state.element[lane], state.buffer[lane], flags} : state.activity_of(lane);
    // A list for one thread would take it past 16 bytes.
    if (threads == 1) return cells_->set(warp, {{static_cast<u32>(lanes[0].element)}, 0, lanes[0].buffer, flags});
    cells_->list(warp, std::span(lanes).first(threads));
}

void ThreadRecorder::warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) {
    const WarpState& state = state_of(warp);
    if (keeps_) keep(warp, state);
    const u32 masked = warp.lanes & ~(state.wrote | state.read | state.other | state.outside);
    ended_ += lane_count(warp.lanes);
    if (state.outside != 0) counts_.out_of_bounds += lane_count(state.outside);
    if (masked != 0) {
        counts_.masked += lane_count(masked);
        ++(masked == warp.lanes ? counts_.fully_masked_warps : counts_.partly_masked_warps);
    }
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (lanes[at] == 0) continue;
        if (lines[at] >= line_threads_.size()) line_threads_.resize(lines[at] + 1);
        line_threads_[lines[at]] += lane_count(lanes[at]);
    }
}

void ThreadRecorder::absorb(ThreadRecorder& other) {
    ended_ += std::exchange(other.ended_, 0);
    for (const auto count : {&ThreadCounts::masked, &ThreadCounts::out_of_bounds, &ThreadCounts::partly_masked_warps,
                             &ThreadCounts::fully_masked_warps})
        counts_.*count += std::exchange(other.counts_.*count, 0);
    line_threads_.resize(std::max(line_threads_.size(), other.line_threads_.size()));
    for (std::size_t line = 0; line < other.line_threads_.size(); ++line)
        line_threads_[line] += std::exchange(other.line_threads_[line], 0);
}

void ThreadRecorder::summarize(LaunchSummary& summary) const {
    summary.threads = counts_;
    summary.threads.not_run = counts_.launched - ended_;
    for (u32 line = 0; line < line_threads_.size(); ++line) {
        if (line_threads_[line] != 0) summary.line_threads[line] = line_threads_[line];
    }
}

}  // namespace gridlens::check
