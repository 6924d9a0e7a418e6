#include "app/views/cpu/step_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/views/parts.h"
#include "gpu/base/text.h"
#include "gpu/sim/replay/replay.h"

namespace gridlens::views {
namespace {

// A larger launch is sampled, so that the count takes a few hundredths of a second.
constexpr u64 most_counted_ticks = u64{1} << 16, most_counted_waves = 2048, most_sampled_waves = 64;

u64 scaled(u64 count, u64 times, u64 over) {
    return std::llround(static_cast<double>(count) * static_cast<double>(times) / static_cast<double>(over));
}

/// The steps of a launch in one order.
class StepCounter {
public:
    StepCounter(const run::Outcome& outcome, Order order, Control& control)
        : replay_(outcome.job(), outcome.summary(), sim::Form::Derived),
          shape_(outcome.shape()),
          order_(order),
          waves_(wave_count(order, shape_.grid.count())) {
        const u64 affordable = std::max<u64>(most_counted_ticks / ticks(0, control).size(), 1);
        const bool all = waves_ <= std::min(affordable, most_counted_waves);
        const u64 samples = all ? waves_ : std::min(affordable, most_sampled_waves);
        // Blocks that depend on each other can only be replayed from the start. Others are picked at scattered places,
        // because a fixed stride could keep hitting the edge of a 2D grid.
        const u64 stride = outcome.summary().blocks_independent ? waves_ / samples : 1;
        std::vector<u64> starts = {0};
        for (u64 sample = 0; sample < samples && total.warp_steps < 4 * most_counted_ticks; ++sample) {
            const u64 wave = sample * stride + mix(sample) % stride;
            total += model::count_steps(ticks(wave, control), shape_.block.count());
            counted_blocks += blocks_until(wave + 1) - blocks_until(wave);
            starts.push_back(total.warp_steps);
            alu_starts_.push_back(total.alu_steps);
        }
        const u64 blocks = shape_.grid.count();
        if (counted_blocks == blocks) {
            wave_starts = std::make_shared<const std::vector<u64>>(std::move(starts));
            return;
        }
        const u64 off = scaled(total.switched_off(), blocks, counted_blocks);
        total = {scaled(total.warp_steps, blocks, counted_blocks), 0, scaled(total.padding, blocks, counted_blocks)};
        total.alu_steps = total.warp_steps * warp_size - total.padding - off;
    }

    /// Good until the next call.
    const std::vector<Tick>& ticks(u64 wave, Control& control) {
        if (ticks_.size() > 2 && !ticks_.contains(wave)) ticks_.clear();
        if (!ticks_.contains(wave)) ticks_.emplace(wave, replay_.ticks(order_, wave, control));
        return ticks_.at(wave);
    }

    std::optional<BlockState> state(u64 wave, std::size_t tick, Control& control) {
        return replay_.moment(order_, {wave, tick + 1}, control).block;
    }

    u64 threads_until(u64 wave) const { return blocks_until(wave) * shape_.block.count(); }

    u64 steps_until(u64 wave) const {
        return wave_starts ? wave_starts->at(wave) : scaled(total.warp_steps, blocks_until(wave), shape_.grid.count());
    }

    /// The wave in which the ALU takes this step, and which of that wave's steps it is.
    std::pair<u64, u64> alu_wave(u64 steps) const {
        if (wave_starts) {
            const u64 wave =
                std::lower_bound(alu_starts_.begin() + 1, alu_starts_.end() - 1, steps) - alu_starts_.begin() - 1;
            return {wave, steps - alu_starts_[wave]};
        }
        const u64 each = std::max<u64>(scaled(total.alu_steps, order_.together, shape_.grid.count()), 1);
        const u64 wave = std::min((steps - 1) / each, waves_ - 1);
        return {wave, steps - wave * each};
    }

    model::StepCounts total;
    u64 counted_blocks = 0;
    std::shared_ptr<const std::vector<u64>> wave_starts;

private:
    u64 blocks_until(u64 wave) const { return blocks_before(order_, wave, shape_.grid.count()); }

    sim::Replay replay_;
    LaunchShape shape_;
    Order order_;
    u64 waves_;
    std::map<u64, std::vector<Tick>> ticks_;
    std::vector<u64> alu_starts_ = {0};
};

bool does_nothing(const run::Outcome& outcome, u32 line) {
    return listed_line(outcome, line).find_first_not_of("{}; ") == std::string::npos;
}

bool between_lines(const run::Frame& frame) {
    return frame.stop && frame.stop->moment.block && frame.cursor.grain == scene::Grain::Line;
}

/// The state of the warp that is in view at `time`, which is past the start.
std::optional<BlockState> warp_in_view(const run::Frame& frame, StepCounter& counter, Time time, Control& control) {
    const Order order = frame.cursor.order;
    const Moment* const moment = frame.moment();
    if (between_lines(frame)) return moment->block;

    // At the end, the first wave is the one that costs nothing to reach.
    u64 wave = time.tick > 0 ? time.wave : moment != nullptr ? time.wave - 1 : 0;
    std::optional<Tick> wanted;
    if (const auto focused = focused_warp(frame); focused && time.tick == 0) {
        const auto blocks = static_cast<u32>(frame.outcome->shape().grid.count());
        const u64 its = position_of(order, focused->block, blocks) / order.together;
        if (moment == nullptr) wave = its;
        if (its == wave) wanted = focused;
    }
    const std::vector<Tick>& ticks = counter.ticks(wave, control);
    const std::size_t end = time.tick > 0 ? time.tick : ticks.size();
    if (!wanted) wanted = moment != nullptr ? ticks.at(end - 1) : ticks.front();
    std::optional<std::size_t> chosen;
    for (std::size_t at = end; at-- > 0;) {
        if (ticks[at].block != wanted->block || ticks[at].warp != wanted->warp) continue;
        chosen = at;
        if (!does_nothing(*frame.outcome, ticks[at].line)) break;
    }
    return chosen ? counter.state(wave, *chosen, control) : std::nullopt;
}

}  // namespace

std::string listed_line(const run::Outcome& outcome, u32 line) {
    const std::vector<scene::ListedLine>& lines = outcome.listing.lines;
    const auto found = std::ranges::lower_bound(lines, line, {}, &scene::ListedLine::number);
    return found != lines.end() && found->number == line ? std::string(trimmed(found->text)) : "";
}

StepComparison compare_steps(const run::Frame& frame, ViewCache& cache, Control& control) {
    const Order order = frame.cursor.order;
    const auto counter = cache.of_run<StepCounter>(fmt::format("steps {} {}", order.seed, order.together),
                                                   [&] { return StepCounter(*frame.outcome, order, control); });
    const Time time = frame.stop ? frame.stop->moment.time : Time{run::wave_count(*frame.outcome, order)};
    StepComparison result = {.total = counter->total,
                             .counted_blocks = counter->counted_blocks,
                             .exact = counter->wave_starts != nullptr,
                             .steps = counter->steps_until(time.wave) + time.tick,
                             .wave_starts = counter->wave_starts};
    if (result.steps == 0) return result;

    const auto [wave, steps] = counter->alu_wave(result.steps);
    const std::vector<Tick>& ticks = counter->ticks(wave, control);
    const model::StepPlace alu = model::alu_after(ticks, steps);
    const u64 behind = counter->threads_until(wave);
    const bool idle = !between_lines(frame) && steps > 1 && does_nothing(*frame.outcome, ticks[alu.tick].line);
    const model::StepPlace shown = idle ? model::alu_after(ticks, steps - 1) : alu;
    result.alu = {counter->state(wave, shown.tick, control), shown.lane, behind + alu.begun, behind + alu.done};

    const model::StepPlace warps =
        time.tick > 0 ? model::warps_after(counter->ticks(time.wave, control), time.tick) : model::StepPlace{};
    const u64 finished = counter->threads_until(time.wave);
    result.warps = {warp_in_view(frame, *counter, time, control), 0, finished + warps.begun, finished + warps.done};
    return result;
}

}  // namespace gridlens::views
