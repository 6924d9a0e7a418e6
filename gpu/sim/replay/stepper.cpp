#include "gpu/sim/replay/stepper.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/sim/replay/replay.h"

namespace gridlens::sim {
namespace {

WarpStatus status_of(const Warp& warp) {
    if (!warp.started) return WarpStatus::NotStarted;
    if (warp.live == 0) return WarpStatus::Finished;
    const auto waits = [](const Path& path) { return path.wait == Wait::Barrier || path.wait == Wait::Collective; };
    return std::ranges::all_of(warp.paths, waits) ? WarpStatus::AtBarrier : WarpStatus::Ready;
}

/// The lanes that have nothing left to do but the kernel's `ret`, and those that are past it.
u32 lanes_gone(const Warp& warp) {
    const auto at_end = [](const CallFrame& frame, u32 pc) {
        return frame.caller == nullptr && frame.routine->ops[pc].flow == Flow::Return;
    };
    u32 gone = ~warp.live;
    for (const Path& path : warp.paths) gone |= at_end(*path.frame, path.pc) ? path.lanes : 0;
    for (const Join& join : warp.joins) gone |= join.arrived != 0 && at_end(*join.frame, join.pc) ? join.arrived : 0;
    return gone;
}

/// `set` is null if all the bytes are set.
SharedArray shared_array(const Array& array, std::span<const std::byte> bytes, const check::SetBytes* set) {
    SharedArray shown = {array.name, array.type.name, array.extents};
    for (u64 start = 0, size = array.type.bytes; start + size <= bytes.size(); start += size) {
        shown.values.emplace_back();
        if (set == nullptr || set->has_any(start, size))
            shown.values.back() = value_text(array.type, bytes.subspan(start, size));
    }
    return shown;
}

}  // namespace

bool LineStepper::step(Control& control) {
    if (!executor_.next_warp()) return false;
    const Warp& warp = executor_.current_warp();
    slot_ = warp.place.slot;
    if (slot_ >= lines_.size()) lines_.resize(slot_ + 1);
    stop_points_.resize(lines_.size());
    if (!warp.started) stop_points_[slot_][warp.place.warp] = 0;
    u32& line = lines_[slot_][warp.place.warp];
    // These values stand if the time slice has no stop point: the end of a function after its last barrier, or code
    // without lines.
    tick_ = {warp.place.block, warp.place.warp, warp.started ? line : 0, warp.live};
    tick_.barriers = static_cast<u32>(executor_.blocks()[slot_].barriers_passed);
    frame_ = nullptr;
    visited_.clear();
    for (const u32 lane : EachLane(std::exchange(accessing_, 0))) accesses_[lane] = {};
    tick_.ends_slice = executor_.run_slice(control);
    line = tick_.line;
    return true;
}

bool LineStepper::pauses_at(const StopPoint& point, const OpContext& context) {
    if (ends_tick(point, context)) return true;
    ++stop_points_[slot_][context.warp.place.warp];
    if (follower != nullptr) follower->pauses_at(point, context);
    return false;
}

void LineStepper::leaving(const OpContext& context, bool exits) {
    if (follower != nullptr) follower->leaving(context, exits);
}

void LineStepper::shuffling(const Op& op, const OpContext& context) {
    if (follower != nullptr) follower->shuffling(op, context);
}

bool LineStepper::ends_tick(const StopPoint& point, const OpContext& context) {
    if (point.kind != StopPoint::Kind::Statement) return false;
    if (frame_ == nullptr) {
        frame_ = context.frame;
        serial_ = frame_->serial;
        statements_ = {point.line, point.statement, point.statement};
        tick_.line = point.line;
        tick_.lanes = context.lanes;
    }
    if (context.frame->serial != serial_ || point.line != tick_.line || (context.lanes & ~tick_.lanes) != 0)
        return true;
    // A lane that comes to the same place again has begun the next pass of a loop.
    for (const auto& [statement, lanes] : visited_) {
        if (statement == point.statement && (lanes & context.lanes) != 0) return true;
    }
    visited_.emplace_back(point.statement, context.lanes);
    statements_.add(point);
    return false;
}

void LineStepper::accessed(const WarpPlace& /*warp*/, const WarpAccess& access) {
    const Array& array = executor_.arrays()[access.array];
    accessing_ |= access.lanes();
    for (const u32 lane : EachLane(access.lanes())) accesses_[lane].add(access, lane, array);
}

std::vector<LaneState> LineStepper::lanes() const {
    const Warp& warp = executor_.blocks()[slot_].warps[tick_.warp];
    std::vector<LaneState> lanes(warp_size);
    const u32 gone = lanes_gone(warp);
    RawVariables raw;
    for (const u32 lane : EachLane(warp.place.lanes)) {
        LaneState& state = lanes[lane];
        state.status = has_lane(tick_.lanes, lane) ? LaneStatus::Active
                       : has_lane(gone, lane)      ? LaneStatus::Exited
                                                   : LaneStatus::Waiting;
        state.accesses = accesses_[lane].described(executor_.arrays());
        if (frame_ == nullptr) continue;
        // If the tick returned from its function, the frame is still whole: a stop point comes before any next call.
        read_variables(warp, *frame_, lane, raw);
        state.variables = variables_in(statements_, raw, executor_);
    }
    return lanes;
}

BlockState LineStepper::block_state(check::SetMemory& set) const {
    const Block& block = executor_.blocks()[slot_];
    BlockState state = {tick_, lanes()};
    for (const Warp& warp : block.warps) {
        const bool running = warp.place.warp == tick_.warp && !tick_.ends_slice;
        WarpState& added = state.warps.emplace_back(running ? WarpStatus::Running : status_of(warp));
        if (warp.started) added.stop_points = stop_points_[slot_][warp.place.warp];
        if (warp.started) added.line = lines_[slot_][warp.place.warp];
        if (added.status == WarpStatus::AtBarrier && !warp.paths.empty()) added.line = warp.paths[0].user_line();
    }
    for (u32 array = executor_.arrays().first_shared(); const std::vector<std::byte>& bytes : block.shared) {
        state.shared.push_back(shared_array(executor_.arrays()[array], bytes, set.find(slot_, array)));
        ++array;
    }
    return state;
}

WaveStepper::WaveStepper(const Job& job, const Snapshot& before, Order order, std::optional<u64> only_wave)
    : memory(before),
      by_wave(job, job.launches[job.shown], memory, fastest_mode()),
      by_tick(job, job.launches[job.shown], memory, DecodeMode::Debug),
      lines(by_tick),
      order_(order),
      only_wave_(only_wave),
      queue_(by_wave.shape(), order, first_block_of(only_wave.value_or(0))),
      time_{only_wave.value_or(0)} {
    if (only_wave) queue_.cut_at(first_block_of(*only_wave + 1));
}

void WaveStepper::go_to_wave(u64 wave, Control& control) {
    for (const u64 first = time_.wave; time_.wave < wave; time_ = {time_.wave + 1}) {
        if (in_flight_) {
            while (lines.step(control)) continue;
            in_flight_ = false;
        } else if (!halted()) {
            by_wave.start(queue_, first_block_of(time_.wave + 1));
            by_wave.finish(control);
        }
        control.set_progress(fraction_of(time_.wave + 1 - first, wave - first));
    }
}

bool WaveStepper::step(Control& control) {
    if (time_.tick == 0 && !halted()) {
        by_tick.start(queue_, first_block_of(time_.wave + 1));
        in_flight_ = !by_tick.blocks().empty();
    }
    if (in_flight_ ? !lines.step(control) : time_.tick != 0) return false;
    ++time_.tick;
    return true;
}

std::vector<Tick> WaveStepper::ticks(u64 wave, Control& control) {
    go_to_wave(wave, control);
    const u32 first_block = BlockQueue(by_wave.shape(), order_, first_block_of(wave)).take();
    std::vector<Tick> ticks;
    while (step(control)) {
        if (ticks.size() == most_ticks) {
            throw Unsupported(fmt::format("These blocks take more than {} steps, which is the limit for stepping.",
                                          grouped(most_ticks)));
        }
        ticks.push_back(in_flight_ ? lines.tick() : Tick{.block = first_block, .ends_slice = true});
    }
    return ticks;
}

}  // namespace gridlens::sim
