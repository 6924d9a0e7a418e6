#include "gpu/check/thread_recorder.h"

#include <algorithm>
#include <utility>

#include "gpu/record/bit_words.h"

namespace gridlens::check {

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

void ThreadRecorder::WarpState::spell_out() {
    if (std::exchange(pattern.listed, true)) return;
    const WarpPattern even = pattern;
    for (u32 lane = 0, steps = 0; lane < half_lanes; ++lane, steps += even.step) {
        element[lane] = even.first[0] + steps;
        element[half_lanes + lane] = even.first[1] + steps;
    }
    buffer.fill(even.buffer);
}

void ThreadRecorder::WarpState::reach(const std::array<u32, warp_size>& elements, u32 lanes, u16 number,
                                      bool seeks_pattern) {
    const std::array<u32, warp_size> reaching = elements;
    if (lanes == ~0U) {
        const u32 step = reaching[1] - reaching[0];
        u32 gaps = 0;
        for (u32 lane = 0, steps = 0; lane < half_lanes; ++lane, steps += step)
            gaps |= ((reaching[lane] - steps) ^ reaching[0]) |
                    ((reaching[half_lanes + lane] - steps) ^ reaching[half_lanes]);
        pattern = {{reaching[0], reaching[half_lanes]}, step, number, 0, gaps != 0 || !seeks_pattern};
        if (!pattern.listed) return;
    }
    spell_out();
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const u32 fresh = lane_mask(lanes, lane);
        element[lane] ^= (element[lane] ^ reaching[lane]) & fresh;
        buffer[lane] ^= (buffer[lane] ^ number) & fresh;
    }
}

void ThreadRecorder::accessed(const WarpPlace& warp, const WarpAccess& access, const Array& array) {
    WarpState& state = state_of(warp);
    state.outside |= access.outside;
    const u32 fresh =
        state.note(array, access.operation != Operation::Read, access.done, access.outside | access.misaligned);
    if (fresh == 0) return;
    const u32 size = element_bytes(array, access);
    std::array<u32, warp_size> elements{};
    for (const u32 lane : EachLane(fresh))
        elements[lane] =
            static_cast<u32>(std::clamp<i64>(covered(access.offsets[lane], 1, size).first, INT32_MIN, INT32_MAX));
    state.reach(elements, fresh, static_cast<u16>(*array.buffer + 1), shortcuts_);
}

[[gnu::always_inline]] inline u32 ThreadRecorder::WarpState::flags_of(u32 lane) const {
    const u32 flags = ThreadCell::ran | (lane_mask(wrote, lane) & ThreadCell::wrote) |
                      (lane_mask(read, lane) & ThreadCell::read) | (lane_mask(other, lane) & ThreadCell::other) |
                      (lane_mask(outside, lane) & ThreadCell::out_of_bounds);
    return flags >> flag_shift;
}

ThreadActivity ThreadRecorder::WarpState::activity_of(u32 lane) const {
    const auto flags = static_cast<u8>(flags_of(lane));
    if (pattern.listed) return {static_cast<i32>(element[lane]), static_cast<u16>(buffer[lane]), flags};
    return {pattern[lane].element, pattern.buffer, flags};
}

ThreadCell ThreadRecorder::cell_of(const WarpPlace& warp, u32 lane) const {
    const ThreadActivity activity = warps_[number_of(warp)].activity_of(lane);
    return cells_->cell_of(warp.block, warp.sm, warp.warp * warp_size + lane, activity);
}

[[gnu::always_inline]] inline void ThreadRecorder::keep(const WarpPlace& warp, WarpState& state) {
    const auto unlike_first = [](u32 lanes) { return lanes ^ (0U - (lanes & 1)); };
    const u32 unlike =
        unlike_first(state.wrote) | unlike_first(state.read) | unlike_first(state.other) | unlike_first(state.outside);
    const bool alike = shortcuts_ && (unlike & warp.lanes) == 0;
    if (alike && !state.pattern.listed) {
        WarpPattern pattern = state.pattern;
        pattern.flags = static_cast<u8>(state.flags_of(0));
        return cells_->set(warp, pattern);
    }
    list(warp, state);
}

void ThreadRecorder::list(const WarpPlace& warp, WarpState& state) {
    const u32 threads = lane_count(warp.lanes);
    if (threads == 1) {
        // A list for one thread would take it past 16 bytes.
        const ThreadActivity only = state.activity_of(0);
        return cells_->set(warp, {{static_cast<u32>(only.element)}, 0, only.buffer, only.flags});
    }
    state.spell_out();
    // The compiler makes vector code of whole words, and not of a struct's fields.
    std::array<u32, std::size_t{2} * warp_size> words;
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
        words[2 * lane] = state.element[lane];
        words[2 * lane + 1] = state.buffer[lane] | state.flags_of(static_cast<u32>(lane)) << 16;
    }
    const auto lanes = std::bit_cast<std::array<ThreadActivity, warp_size>>(words);
    cells_->list(warp, std::span(lanes).first(threads));
}

void ThreadRecorder::warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) {
    WarpState& state = state_of(warp);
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
