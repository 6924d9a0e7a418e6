#include "gpu/sim/hang_detector.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/check/access_patterns.h"
#include "gpu/sim/executor.h"

namespace gridlens::sim {
namespace {

/// Lanes give way after this many polls of memory that does not change, and after that many in any case.
constexpr u64 polls_in_a_slice = 8, polls_in_a_long_slice = 1024;
/// Once a wave has been idle for long, longer time slices spare going through all its warps so often.
constexpr u64 idle_rounds_before_longer_slices = 16, polls_in_an_idle_slice = 512;
/// Later blocks begin after this many rounds of nothing but waiting, or this many polls in loops that also work.
constexpr u64 idle_rounds_before_more_blocks = 2, polls_before_more_blocks = 4096;
/// A wait that counts its tries is not a cycle. Such a wait is taken to be in vain after this many tries in all if
/// no further block can begin, and otherwise after no fewer than the second number.
constexpr u64 vain_waits_on_full_device = u64{1} << 20, fewest_vain_waits = u64{1} << 22;

constexpr const char* endless_text = "its loop is endless, since the values that decide when it ends keep repeating";
constexpr const char* vain_wait_text =
    "it waits for a value in memory to change, but every thread that is running waits too, so nothing changes it";

}  // namespace

void HangDetector::forget_wave() {
    if (std::erase(executor_.listeners, static_cast<Listener*>(this)) != 0) executor_.only_recorder = only_recorder_;
    is_used_ = watches_all_ = has_polled_long_ = false;
    followed_.clear();
    steering_.clear();
    steering_arrays_.clear();
    synced_epochs_.clear();
    live_warps_ = 0;
    begin_epoch();
}

void HangDetector::begin_epoch() {
    ++epoch_;
    has_cycles_ = false;
    global_polls_ = 0;
    note_work();
}

void HangDetector::note_work() {
    waits_ = idle_rounds_ = 0;
    waits_for_blocks_ = false;
}

const Loop& HangDetector::loop_of(const Op& branch, const OpContext& context) {
    const u32 line = context.line(branch);
    if (const auto known = loops_.find({&branch, line}); known != loops_.end()) return known->second;
    const ptx::LoopFacts& facts = executor_.analysis().loop(branch.source, line);
    return loops_.try_emplace({&branch, line}, *context.frame->routine, branch, line, facts).first->second;
}

CycleDetector& HangDetector::detector_of(const Op& branch, const OpContext& context) {
    std::vector<CycleDetector>& watches = context.warp.cycle_detectors;
    const auto is_own = [&](const CycleDetector& watch) {
        return &watch.loop->branch == &branch && watch.lanes == context.lanes &&
               !watch.is_ended_by(*watch.loop, context);
    };
    if (watches.size() == 1 && is_own(watches[0])) return watches[0];
    const Loop& loop = loop_of(branch, context);
    std::erase_if(watches, [&](const CycleDetector& watch) { return watch.is_ended_by(loop, context); });
    const auto own = std::ranges::find_if(watches, is_own);
    return own != watches.end() ? *own : watches.emplace_back(loop, context);
}

bool HangDetector::follow(const Loop& loop) {
    if (!followed_.insert(&loop).second) return false;
    if (followed_.size() == 1) {
        executor_.listeners.push_back(this);
        only_recorder_ = std::exchange(executor_.only_recorder, nullptr);
    }
    steering_.insert(loop.facts.steering.begin(), loop.facts.steering.end());
    begin_epoch();
    return true;
}

void HangDetector::accessed(const WarpPlace& /*warp*/, const WarpAccess& access) {
    if (access.operation != Operation::Write && steering_.contains({access.instruction, access.line}) &&
        steering_arrays_.insert(access.array).second)
        return begin_epoch();
    if (access.operation == Operation::Read || !steering_arrays_.contains(access.array)) return;
    if (check::lanes_that_change(access) != 0) begin_epoch();
}

bool HangDetector::looped(const Op& branch, const OpContext& context, YieldReason reason) {
    // On several threads, nobody knows whether a deferred atomic changes its element. So that must not order the warps.
    if (reason == YieldReason::Spinning && !executor_.analysis().deferrable_atomics().empty()) {
        reason = YieldReason::None;
        context.warp.spin.repeats = 0;
    }
    const u64 iterations = context.warp.loops;
    if (iterations < unwatched_iterations()) {
        if (reason == YieldReason::None && iterations % iterations_between_probes != 0) return true;
        if (!kernel_polls_) kernel_polls_ = executor_.analysis().polls();
        const ptx::LoopFacts* const facts = *kernel_polls_ ? &loop_of(branch, context).facts : nullptr;
        const bool looks_busy = reason == YieldReason::None && iterations < polls_in_a_long_slice;
        if (facts == nullptr || !(looks_busy ? facts->only_waits : facts->polls)) return reason == YieldReason::None;
    }
    is_used_ = true;
    CycleDetector& watch = detector_of(branch, context);
    const ptx::LoopFacts& facts = watch.loop->facts;
    if (facts.polls) follow(*watch.loop);
    watches_all_ |= facts.polls;
    if (!facts.in_wait) note_work();
    if (facts.input != ptx::LoopInput::Nothing && std::exchange(watch.epoch, epoch_) != epoch_) watch.restart();

    const bool repeats = facts.input != ptx::LoopInput::Unknown && watch.repeats(context) &&
                         (facts.input == ptx::LoopInput::Nothing || !follow(*watch.loop));
    if (repeats && facts.input != ptx::LoopInput::OtherThreads) {
        // The first time, the warp only gives way, so that the block's other warps get to run.
        if (++watch.proofs > 1)
            executor_.halt(context.warp, context.lanes, watch.loop->line, endless_text, Halt::Stuck);
        return false;
    }
    has_cycles_ |= repeats;
    if (repeats && reason == YieldReason::None) reason = YieldReason::Spinning;
    return facts.polls ? poll(watch, reason) : reason == YieldReason::None;
}

bool HangDetector::poll(CycleDetector& watch, YieldReason reason) {
    const ptx::LoopFacts& facts = watch.loop->facts;
    // Such a loop may change the array that it polls, and so never look idle.
    if (++watch.polls % polls_in_a_long_slice == 0 && !facts.only_waits) reason = YieldReason::LongLoop;
    const bool has_idled_long =
        facts.only_waits && !watch.is_cycling() && idle_rounds_ >= idle_rounds_before_longer_slices;
    ++watch.idle_polls;
    if (has_idled_long ? watch.idle_polls < polls_in_an_idle_slice
                       : watch.idle_polls < polls_in_a_slice && reason == YieldReason::None)
        return true;
    const u32 polls = std::exchange(watch.idle_polls, 0);
    if (facts.only_waits) waits_ += polls;
    if (!facts.polls_global) return false;
    global_polls_ += polls;
    waits_for_blocks_ |= facts.only_waits || watch.is_cycling();
    has_polled_long_ |= reason == YieldReason::LongLoop;
    return false;
}

u32 HangDetector::cycling_lanes(const Warp& warp) const {
    u32 lanes = 0;
    for (const CycleDetector& watch : warp.cycle_detectors)
        lanes |= watch.epoch == epoch_ && watch.is_cycling() ? watch.lanes : 0;
    return lanes;
}

bool HangDetector::is_stuck() const {
    for (const Block& block : executor_.blocks()) {
        const auto synced = synced_epochs_.find(block.warps[0].place.slot);
        const bool passes_barriers = synced != synced_epochs_.end() && synced->second == epoch_;
        for (const Warp& warp : block.warps) {
            if (warp.live == 0) continue;
            u32 held = warp.started ? cycling_lanes(warp) : 0;
            for (const Path& path : warp.started ? std::span(warp.paths) : std::span<const Path>()) {
                if (path.wait == Wait::Collective || (path.wait == Wait::Barrier && !passes_barriers))
                    held |= path.lanes;
            }
            if ((warp.live & ~held) != 0) return false;
        }
    }
    return true;
}

void HangDetector::halt(Halt why, const std::string& detail, bool device_is_full) {
    for (const Block& block : executor_.blocks()) {
        for (const Warp& warp : block.warps) {
            for (const CycleDetector& watch : warp.cycle_detectors) {
                const ptx::LoopFacts& facts = watch.loop->facts;
                if (!warp.started || (watch.lanes & warp.live) == 0 || watch.epoch != epoch_ ||
                    !(facts.polls || watch.is_cycling()))
                    continue;
                return executor_.halt({.kind = FindingKind::NoProgress,
                                       .detail = facts.polls ? detail : endless_text,
                                       .thread = warp.place.first_thread + first_lane(watch.lanes & warp.live),
                                       .line = watch.loop->line,
                                       .halt = why,
                                       .evidence = {.device_is_full = device_is_full && facts.polls}});
            }
        }
    }
}

void HangDetector::round_ends(u64 live_warps) {
    if (followed_.empty()) return;
    if (std::exchange(live_warps_, live_warps) != live_warps) begin_epoch();
    ++idle_rounds_;
    const bool stuck = has_cycles_ && is_stuck();
    const bool needs_blocks = std::exchange(has_polled_long_, false) || global_polls_ >= polls_before_more_blocks ||
                              (waits_for_blocks_ && idle_rounds_ >= idle_rounds_before_more_blocks) ||
                              (stuck && global_polls_ != 0);
    if (needs_blocks && executor_.begin_more_blocks()) return begin_epoch();

    const u64 budget = executor_.job().loop_budget;
    const bool device_is_full = needs_blocks && executor_.has_more_blocks();
    if (stuck || waits_ >= (device_is_full ? vain_waits_on_full_device : std::max(budget / 2, fewest_vain_waits))) {
        halt(Halt::Stuck, vain_wait_text, device_is_full);
    } else if (const u64 most = std::max(saturating_mul(budget, 4), fewest_vain_waits); global_polls_ >= most) {
        halt(Halt::OutOfSteps,
             fmt::format("{} of memory that does not change, by all warps together", counted(most, "read")),
             device_is_full);
    }
}

}  // namespace gridlens::sim
