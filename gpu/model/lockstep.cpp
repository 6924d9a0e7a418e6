#include "gpu/model/lockstep.h"

#include <algorithm>
#include <bit>
#include <map>

#include "gpu/record/events.h"

namespace gridlens::model {
namespace {

/// For each tick, the lanes for which it is the first; or, `from_end`, the last.
std::vector<u32> outermost_lanes(std::span<const Tick> ticks, bool from_end) {
    std::vector<u32> lanes(ticks.size());
    std::map<std::pair<u32, u32>, u32> seen;
    for (std::size_t step = 0; step < ticks.size(); ++step) {
        const std::size_t at = from_end ? ticks.size() - 1 - step : step;
        u32& known = seen[{ticks[at].block, ticks[at].warp}];
        lanes[at] = ticks[at].lanes & ~known;
        known |= ticks[at].lanes;
    }
    return lanes;
}

}  // namespace

StepCounts& StepCounts::operator+=(const StepCounts& more) {
    warp_steps += more.warp_steps;
    alu_steps += more.alu_steps;
    padding += more.padding;
    return *this;
}

StepCounts count_steps(std::span<const Tick> ticks, u64 block_threads) {
    StepCounts counts = {.warp_steps = ticks.size()};
    for (const Tick& tick : ticks) {
        counts.alu_steps += std::popcount(tick.lanes);
        counts.padding += warp_size - std::min<u64>(block_threads - u64{tick.warp} * warp_size, warp_size);
    }
    return counts;
}

StepPlace warps_after(std::span<const Tick> ticks, u64 steps) {
    const std::vector<u32> first = outermost_lanes(ticks, false), last = outermost_lanes(ticks, true);
    StepPlace place;
    for (std::size_t at = 0; at < std::min<u64>(steps, ticks.size()); ++at)
        place = {at, 0, place.begun + std::popcount(first[at]), place.done + std::popcount(last[at])};
    return place;
}

StepPlace alu_after(std::span<const Tick> ticks, u64 steps) {
    const std::vector<u32> first = outermost_lanes(ticks, false), last = outermost_lanes(ticks, true);
    StepPlace place;
    for (std::size_t begin = 0, end = 0; begin < ticks.size(); begin = end) {
        for (bool ended = false; end < ticks.size() && !ended; ++end) ended = ticks[end].ends_slice;
        for (u32 lane = 0; lane < warp_size; ++lane) {
            for (std::size_t at = begin; at < end; ++at) {
                if (!has_lane(ticks[at].lanes, lane)) continue;
                place = {at, lane, place.begun + (has_lane(first[at], lane) ? 1 : 0),
                         place.done + (has_lane(last[at], lane) ? 1 : 0)};
                if (--steps == 0) return place;
            }
        }
    }
    return place;
}

}  // namespace gridlens::model
