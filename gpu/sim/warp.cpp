#include "gpu/sim/warp.h"

#include <algorithm>
#include <utility>

namespace gridlens::sim {
namespace {

template <class T>
[[gnu::always_inline]] inline void blend_row(void* to, const void* from, u32 lanes) {
    Row<T> fresh, kept;
    copy_row<T>(fresh.data(), from);
    copy_row<T>(kept.data(), to);
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const auto running = static_cast<T>(-static_cast<i32>((lanes & lane_bits[lane]) != 0));
        kept[lane] ^= (kept[lane] ^ fresh[lane]) & running;
    }
    copy_row<T>(to, kept.data());
}

GRIDLENS_VECTOR_CLONES void blend_narrow(void* to, const void* from, u32 lanes) { blend_row<u32>(to, from, lanes); }
GRIDLENS_VECTOR_CLONES void blend_wide(void* to, const void* from, u32 lanes) { blend_row<u64>(to, from, lanes); }

void resume(Warp& warp, Join& join) {
    if (join.arrived != 0) warp.paths.push_back({join.pc, std::exchange(join.arrived, 0), join.frame, join.parent});
}

}  // namespace

void SpinDetector::note_poll(u64 address) {
    if (std::ranges::find(addresses, address) != addresses.end()) {
        ++repeats;
        return;
    }
    std::shift_right(addresses.begin(), addresses.end(), 1);
    addresses[0] = address;
}

void LaneLoops::begin(u32 lanes) {
    if (in_a_row_ != 0) {
        if (!std::exchange(has_earlier_, true)) earlier_ = {};
        for (const u32 lane : EachLane(latest_)) earlier_[lane] += in_a_row_;
    }
    latest_ = lanes;
    in_a_row_ = 0;
}

CallFrame* FramePool::take(const Routine& routine) {
    if (free_.empty()) free_.push_back(frames_.emplace_back(std::make_unique<CallFrame>()).get());
    CallFrame* const frame = free_.back();
    free_.pop_back();
    frame->routine = &routine;
    frame->serial = ++serial_;
    if (frame->words.size() < routine.words) frame->words.resize(routine.words);
    for (const Ref ref : routine.cleared) {
        const u32 words = ref.width == Width::Wide ? wide_words : ref.width == Width::Narrow ? narrow_words : 1;
        std::fill_n(&frame->words[ref.word], words, 0);
    }
    return frame;
}

u32 add_join(Warp& warp, const Join& join) {
    const auto at = static_cast<u32>(std::ranges::find(warp.joins, 0U, &Join::pending) - warp.joins.begin());
    if (at == warp.joins.size()) warp.joins.emplace_back();
    warp.joins[at] = join;
    return at;
}

void diverge(Warp& warp, const Op& branch, u32 taken) {
    Path& path = warp.paths.back();
    const bool meets = branch.join < path.frame->routine->ops.size();
    const Join* outer = path.join == no_join ? nullptr : &warp.joins[path.join];
    if (meets && (outer == nullptr || outer->callee != nullptr || outer->pc != branch.join)) {
        path.join = add_join(warp, {branch.join, path.frame, nullptr, path.join, path.lanes});
    }
    path.lanes &= ~taken;
    warp.paths.push_back({branch.target, taken, path.frame, path.join});
}

void leave(Warp& warp, u32 until, FramePool& frames) {
    const Path path = warp.paths.back();
    warp.paths.pop_back();
    if (until == no_join) warp.live &= ~path.lanes;
    for (u32 at = path.join; at != no_join; at = warp.joins[at].parent) {
        Join& join = warp.joins[at];
        join.pending &= ~path.lanes;
        if (at == until) join.arrived |= path.lanes;
        if (join.pending == 0) resume(warp, join);
        if (join.pending == 0 && join.callee != nullptr) frames.give_back(join.callee);
        if (at == until) break;
    }
}

bool release_waiting_lanes(Warp& warp) {
    const auto join = std::ranges::find_if(warp.joins, [](const Join& any) { return any.arrived != 0; });
    if (join == warp.joins.end()) return false;
    resume(warp, *join);
    return true;
}

std::optional<u32> choose_path(Warp& warp) {
    std::vector<Path>& paths = warp.paths;
    const auto latest =
        std::find_if(paths.rbegin(), paths.rend(), [](const Path& path) { return path.wait == Wait::None; });
    if (latest == paths.rend()) return std::nullopt;
    u32 horizon = ~0U;
    if (paths.size() == 1) return horizon;

    // Of the paths bound for one Join, the one furthest behind goes first. That rejoins lanes after `if (a) { if (b)
    // return; }` too, where the post-dominator is the function's end.
    Path chosen = *latest;
    const auto sibling = [&chosen](const Path& path) {
        return path.wait == Wait::None && path.join == chosen.join && path.frame == chosen.frame;
    };
    for (const Path& path : paths) {
        if (sibling(path)) chosen.pc = std::min(chosen.pc, path.pc);
    }
    chosen.lanes = 0;
    for (const Path& path : paths) {
        if (sibling(path) && path.pc == chosen.pc) chosen.lanes |= path.lanes;
        if (sibling(path) && path.pc != chosen.pc) horizon = std::min(horizon, path.pc);
    }
    std::erase_if(paths, [&chosen](const Path& path) { return (path.lanes & chosen.lanes) != 0; });
    paths.push_back(chosen);
    return horizon;
}

void OpContext::blend(Ref ref, const void* values) {
    u32* const to = registers() + ref.word;
    ref.width == Width::Wide ? blend_wide(to, values, lanes) : blend_narrow(to, values, lanes);
}

void OpContext::fill(Ref ref, u64 value) {
    if (ref.width == Width::Wide) {
        Row<u64> row;
        row.fill(value);
        put<u64>(ref, row.data());
    } else if (ref.width == Width::Narrow) {
        Row<u32> row;
        row.fill(static_cast<u32>(value));
        put<u32>(ref, row.data());
    } else if (ref.width == Width::Bit) {
        set_predicate(ref, value != 0 ? ~0U : 0);
    }
}

}  // namespace gridlens::sim
