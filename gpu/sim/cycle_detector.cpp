#include "gpu/sim/cycle_detector.h"

#include <algorithm>
#include <utility>

#include "gpu/sim/warp.h"

namespace gridlens::sim {

Loop::Loop(const Routine& routine, const Op& closing_branch, u32 user_line, const ptx::LoopFacts& known)
    : branch(closing_branch), line(user_line), facts(known) {
    // The other registers follow from these. The last to be written is most often the counter, which spares comparing
    // the others.
    for (const auto& [writer, ref] : routine.carried_by(branch)) {
        const auto steering = facts.steering.lower_bound({writer, 0});
        if (steering == facts.steering.end() || steering->first != writer) continue;
        if (std::ranges::count(registers, ref) == 0) registers.push_back(ref);
    }
}

CycleDetector::CycleDetector(const Loop& watched, const OpContext& context)
    : loop(&watched), lanes(context.lanes), frame_serial_(context.frame->serial), frame_depth_(context.frame->depth) {}

template <class Each>
bool CycleDetector::for_each_part(const OpContext& context, const Each& each) const {
    // One lane that is in an endless loop by itself is enough.
    const u32 watched = loop->facts.input == ptx::LoopInput::OtherThreads ? lanes : 1U << first_lane(lanes);
    for (const u32 lane : EachLane(watched)) {
        for (const Ref ref : loop->registers) {
            if (!each(context.get(ref, lane))) return false;
        }
        for (u32 at = 0; loop->facts.reads_stack && at < context.frame->local_end; at += sizeof(u64)) {
            u64 word = 0;
            const std::size_t bytes = std::min<u32>(sizeof word, context.frame->local_end - at);
            context.warp.stack.read(lane, at, std::as_writable_bytes(std::span(&word, 1)).first(bytes));
            if (!each(word)) return false;
        }
    }
    return true;
}

bool CycleDetector::repeats(const OpContext& context) {
    ++since_kept_;
    auto kept = state_.begin();
    const auto is_as_kept = [&kept](u64 part) { return *kept++ == part; };
    if (next_kept_ != 0 && for_each_part(context, is_as_kept)) {
        period_ = std::exchange(since_kept_, 0);
        return true;
    }
    if (since_kept_ >= period_) period_ = 0;
    if (since_kept_ < next_kept_) return false;
    state_.clear();
    for_each_part(context, [this](u64 part) {
        state_.push_back(part);
        return true;
    });
    since_kept_ = 0;
    next_kept_ = std::max<u64>(2 * next_kept_, 1);
    return false;
}

void CycleDetector::restart() { since_kept_ = next_kept_ = period_ = idle_polls = proofs = 0; }

bool CycleDetector::is_ended_by(const Loop& next, const OpContext& context) const {
    const CallFrame& frame = *context.frame;
    if ((lanes & context.lanes) == 0 || frame.depth > frame_depth_) return false;
    return frame.serial != frame_serial_ || !loop->contains(next) || (&next == loop && lanes != context.lanes);
}

}  // namespace gridlens::sim
