#include "app/run/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "gpu/base/text.h"

namespace gridlens::run {

using scene::Cursor;
using scene::Grain;

namespace {

std::vector<bool> phase_ends(const std::vector<Tick>& ticks) {
    std::vector<bool> ends(ticks.size());
    std::map<u32, u32> later;  // by block: the phase of its next tick
    for (std::size_t at = ticks.size(); at-- > 0;) {
        const auto [next, is_last] = later.try_emplace(ticks[at].block);
        ends[at] = std::exchange(next->second, ticks[at].barriers) != ticks[at].barriers || is_last;
    }
    return ends;
}

}  // namespace

Order order_for(const Outcome& outcome, Order order) {
    return {order.seed, std::max(order.together, outcome.summary().blocks_together)};
}

u64 wave_count(const Outcome& outcome, Order order) {
    return outcome.summary().refusal ? 0
                                     : gridlens::wave_count(order_for(outcome, order), outcome.shape().grid.count());
}

Timeline::Timeline(std::shared_ptr<const Outcome> outcome)
    : outcome_(std::move(outcome)), replay_(outcome_->job(), outcome_->summary()) {}

const std::vector<Tick>& Timeline::ticks(Order order, u64 wave, Control& control) {
    if (ticks_of_ != std::pair(order, wave)) {
        ticks_ = replay_.ticks(order_for(*outcome_, order), wave, control);
        ends_phase_ = phase_ends(ticks_);
        ticks_of_ = {order, wave};
    }
    return ticks_;
}

// The end of a wave is the start of the next, so one stop does for both. By warp that is the start. By barrier it is
// the end, which still has the block and its shared memory.
bool Timeline::stops_at(Time time, Grain grain) const {
    if (time.tick == 0) return grain != Grain::Barrier || time.wave == 0;
    if (grain == Grain::Barrier) return ends_phase_[time.tick - 1];
    return grain == Grain::Line || (time.tick < ticks_.size() && ticks_[time.tick - 1].ends_slice);
}

BlockProgress Timeline::progress_at(u64 tick, const BlockState& block) const {
    using enum BlockProgress::Status;
    const auto last = std::ranges::find(ticks_.rbegin(), ticks_.rend(), block.tick.block, &Tick::block);
    BlockProgress progress = {block.tick.block, block.tick.barriers, last->barriers};
    if (!ends_phase_[tick - 1]) return progress;
    const auto waiting = std::ranges::find(block.warps, WarpStatus::AtBarrier, &WarpState::status);
    const auto has_finished = [](const WarpState& warp) { return warp.status == WarpStatus::Finished; };
    if (waiting != block.warps.end()) {
        progress.status = AtBarrier;
        progress.barrier_line = waiting->line;
        // A block that hangs never passes its last barrier.
        progress.barriers = std::max(progress.barriers, progress.barriers_passed + 1);
    } else if (std::ranges::all_of(block.warps, has_finished)) {
        progress.status = Finished;
    }
    return progress;
}

Position Timeline::moved(Cursor cursor, Move move, Control& control) {
    if (cursor.time && cursor.time->wave >= wave_count(*outcome_, cursor.order)) cursor.time.reset();
    if (move.kind == Move::Kind::Forward) return forward(cursor, control);
    if (move.kind == Move::Kind::Back) return back(cursor, control);
    if (move.kind == Move::Kind::ToBlock)
        return {outcome_->setup.launch,
                {Grain::Barrier, cursor.order, first_barrier(cursor.order, move.target, control)}};
    cursor.time = move.kind == Move::Kind::ToLine ? next_on_line(cursor, static_cast<u32>(move.target), control)
                                                  : start_of_warp(cursor.order, move.target, move.line, control);
    cursor.grain = Grain::Line;
    return {outcome_->setup.launch, cursor};
}

Position Timeline::forward(Cursor cursor, Control& control) {
    const std::size_t launch = outcome_->setup.launch;
    if (!cursor.time) {
        if (launch + 1 == outcome_->launch_count()) return {launch, cursor};
        if (cursor.grain != Grain::Launch) cursor.time = Time{};
        return {launch + 1, cursor};
    }
    Time& time = *cursor.time;
    if (cursor.grain >= Grain::Barrier) {
        const u64 count = ticks(cursor.order, time.wave, control).size();
        while (time.tick < count) {
            ++time.tick;
            if (stops_at(time, cursor.grain)) return {launch, cursor};
        }
    }
    time = {time.wave + 1, 0};
    if (cursor.grain == Grain::Launch || time.wave == wave_count(*outcome_, cursor.order)) cursor.time.reset();
    return cursor.time && !stops_at(time, cursor.grain) ? forward(cursor, control) : Position{launch, cursor};
}

Position Timeline::back(Cursor cursor, Control& control) {
    const std::size_t launch = outcome_->setup.launch;
    Time time = cursor.time.value_or(Time{wave_count(*outcome_, cursor.order), 0});
    if (time == Time{} || cursor.grain == Grain::Launch) {
        if (launch > 0) return {launch - 1, {cursor.grain, cursor.order, std::nullopt}};
        if (wave_count(*outcome_, cursor.order) > 0) cursor.time = Time{};
        return {launch, cursor};
    }
    if (time.tick == 0) time = {time.wave - 1, std::numeric_limits<u64>::max()};
    if (cursor.grain == Grain::Block) {
        time.tick = 0;
    } else {
        const std::vector<Tick>& all = ticks(cursor.order, time.wave, control);
        time.tick = std::min<u64>(time.tick - 1, all.size());
        while (time.tick > 0 && !stops_at(time, cursor.grain)) --time.tick;
    }
    cursor.time = time;
    return stops_at(time, cursor.grain) ? Position{launch, cursor} : back(cursor, control);
}

Time Timeline::next_on_line(const Cursor& cursor, u32 line, Control& control) {
    const u64 count = outcome_->summary().line_threads.contains(line) ? wave_count(*outcome_, cursor.order) : 0;
    const Time from = cursor.time.value_or(Time{});
    for (u64 passed = 0; count > 0 && passed <= count; ++passed) {
        control.throw_if_cancelled();
        const u64 wave = (from.wave + passed) % count;
        const std::vector<Tick>& all = ticks(cursor.order, wave, control);
        control.set_progress(static_cast<float>(passed) / static_cast<float>(count));
        for (u64 tick = passed == 0 ? from.tick : 0; tick < all.size(); ++tick) {
            if (all[tick].line == line) return {wave, tick + 1};
        }
    }
    throw BadInput("No thread stops on that line.");
}

u64 Timeline::wave_of(Order order, u32 block, Control& control) {
    const auto blocks = static_cast<u32>(outcome_->shape().grid.count());
    u64 wave = position_of(order, block, blocks) / order_for(*outcome_, order).together;
    // In a shuffled order, an earlier wave may have waited for the block, and brought it in.
    const auto is_of_block = [block](const Tick& tick) { return tick.block == block && tick.lanes != 0; };
    while (wave > 0 && !findings::was_stopped(outcome_->summary()) &&
           std::ranges::none_of(ticks(order, wave, control), is_of_block))
        --wave;
    return wave;
}

Time Timeline::first_barrier(Order order, u64 block, Control& control) {
    if (outcome_->summary().refusal || block >= outcome_->shape().grid.count())
        throw BadInput("The launch has no such block.");
    const u64 wave = wave_of(order, static_cast<u32>(block), control);
    const std::vector<Tick>& all = ticks(order, wave, control);
    for (u64 tick = 0; tick < all.size(); ++tick) {
        if (all[tick].block == block && all[tick].lanes != 0 && ends_phase_[tick]) return {wave, tick + 1};
    }
    throw BadInput("The launch was stopped before that block ran.");
}

Time Timeline::start_of_warp(Order order, u64 thread, u32 line, Control& control) {
    const LaunchShape& shape = outcome_->shape();
    if (thread >= outcome_->summary().threads.launched) throw BadInput("The launch has no such thread.");
    const auto block = static_cast<u32>(thread / shape.block.count());
    const u64 warp = thread % shape.block.count() / warp_size;
    const u64 wave = wave_of(order, block, control);
    const std::vector<Tick>& all = ticks(order, wave, control);
    const auto first =
        std::ranges::find_if(all, [&](const Tick& tick) { return tick.block == block && tick.warp == warp; });
    if (first == all.end()) throw BadInput("The launch was stopped before that warp ran.");
    const auto lane = static_cast<u32>(thread % shape.block.count() % warp_size);
    const auto on_line = std::find_if(first, all.end(), [&](const Tick& tick) {
        return tick.block == block && tick.warp == warp && tick.line == line && (tick.lanes >> lane & 1) != 0;
    });
    return {wave, static_cast<u64>((line != 0 && on_line != all.end() ? on_line : first) - all.begin()) + 1};
}

Stop Timeline::stop_at(const Cursor& cursor, Control& control) {
    const u64 waves = wave_count(*outcome_, cursor.order);
    Time time = std::min(*cursor.time, Time{waves, 0});
    const bool in_wave = time.wave < waves && (time.tick > 0 || cursor.grain >= Grain::Barrier);
    const u64 count = in_wave ? ticks(cursor.order, time.wave, control).size() : 0;
    time.tick = std::min(time.tick, count);
    Stop stop = {replay_.moment(order_for(*outcome_, cursor.order), time, control), count, cursor};
    if (stop.moment.block) stop.progress = progress_at(time.tick, *stop.moment.block);
    return stop;
}

std::string time_text(const Outcome& outcome, const Moment* moment) {
    if (outcome.summary().refusal) return "nothing ran";
    const LaunchShape& shape = outcome.shape();
    const u64 blocks = shape.grid.count();
    if (moment != nullptr && moment->block) {
        const Tick& tick = moment->block->tick;
        return fmt::format("block {}, warp {}",
                           index_text(index_of(tick.block, shape.grid), outcome.launch_text().dimensions), tick.warp);
    }
    const u64 done = moment != nullptr ? blocks_before(moment->order, moment->time.wave, blocks) : blocks;
    const ThreadCounts& threads = outcome.summary().threads;
    if (findings::was_stopped(outcome.summary()) && done * shape.block.count() >= threads.launched - threads.not_run)
        return "stopped, not done";
    return fmt::format("{} of {} done", grouped(done), counted(blocks, "block"));
}

std::string order_text(Order order) {
    return fmt::format("One possible order{}. A GPU promises none, nor that lanes stay in step.",
                       order.seed != 0 ? ", shuffled" : "");
}

}  // namespace gridlens::run
