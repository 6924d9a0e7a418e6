#include "app/views/memory/access_choice.h"

#include <algorithm>

#include "gpu/measure/counters.h"

namespace gridlens::views::requests {
namespace {

// A sample stays within these, so that it keeps up with a slider.
constexpr u64 most_sampled_ops = u64{1} << 23, most_sampled_requests = u64{1} << 21;

/// Thrown to stop in the middle of a turn, which in an endless loop takes seconds.
struct StopRerun : std::exception {};

class SampleCounter final : public measure::CountingObserver {
public:
    void block_begins(u32 /*slot*/) override { ++blocks_; }

    /// Gives how many ops ran; all that a sample may take, if there were too many requests.
    u64 run(sim::Rerun& rerun, std::span<const u32> ranks, Control& control) {
        try {
            return rerun.blocks(ranks, *this, control);
        } catch (const StopRerun&) {
            return most_sampled_ops;
        }
    }
    u64 requests() const { return requests_; }
    LaunchSample sample(u64 all_blocks) const {
        return {counters(launch_count() - 1), blocks_, blocks_ == all_blocks && requests_ <= most_sampled_requests};
    }

private:
    void requested(const WarpPlace& warp, const model::Request& request) override {
        if (++requests_ > most_sampled_requests) throw StopRerun();
        CountingObserver::requested(warp, request);
    }

    u64 blocks_ = 0, requests_ = 0;
};

LaunchSample sample_of(sim::Rerun& rerun, u64 blocks, Control& control) {
    SampleCounter first;
    const u64 ops = first.run(rerun, std::array{0U}, control);
    const u64 count = std::min({most_sampled_ops / (ops + 1), most_sampled_requests / (first.requests() + 1), blocks});
    if (count <= 1) return first.sample(blocks);
    std::vector<u32> ranks(count);
    for (u64 i = 0; i < count; ++i) ranks[i] = static_cast<u32>(rerun.independent() ? i * blocks / count : i);
    SampleCounter counter;
    counter.run(rerun, ranks, control);
    return counter.sample(blocks);
}

struct LogKey {
    Family family = Family::Sectors;
    u32 block = 0, warp = 0;
    std::optional<std::pair<Order, u64>> wave;  ///< while stepping
    bool operator==(const LogKey&) const = default;
};

class RequestLogger final : public measure::RequestObserver {
public:
    RequestLogger(const LogKey& key, const LaunchShape& shape) : key_(key) {
        const auto threads = static_cast<u32>(shape.block.count()), first = key.warp * warp_size;
        log_.family = key.family;
        log_.place = {.block = key.block,
                      .warp = key.warp,
                      .first_thread = key.block * threads + first,
                      .lanes = ~0U >> (warp_size - std::min(threads - first, warp_size))};
    }

    void tick_begins(u64 tick) override {
        flush();
        tick_ = tick;
    }
    void warp_begins(const WarpPlace& warp) override {
        if (is_mine(warp)) slot_ = warp.slot;
    }
    void block_synced(u32 slot) override {
        if (slot == slot_) log_.barrier_ticks.push_back(tick_);
    }
    void warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) override {
        RequestObserver::warp_ends(warp, lines, lanes);
        ended_ |= is_mine(warp);
    }
    bool has_enough() const override { return ended_; }

    WarpLog run(sim::Rerun& rerun, Control& control) {
        try {
            if (key_.wave) {
                rerun.wave(key_.wave->first, key_.wave->second, *this, control);
            } else {
                rerun.blocks(std::array{key_.block}, *this, control);
            }
        } catch (const StopRerun&) {
            log_.full = true;
        }
        log_.arrays = arrays();
        return std::move(log_);
    }

private:
    bool is_mine(const WarpPlace& warp) const { return warp.first_thread == log_.place.first_thread; }

    void requested(const WarpPlace& warp, const model::Request& request) override {
        if (!is_mine(warp) || family_of(request.site.space) != log_.family) return;
        if (log_.requests.size() == WarpLog::most_kept) throw StopRerun();
        log_.requests.push_back({request, tick_});
    }

    LogKey key_;
    WarpLog log_;
    std::optional<u32> slot_;
    u64 tick_ = 0;
    bool ended_ = false;
};

LogKey warp_in_view(const run::Frame& frame, Family family, const LaunchSample& sample) {
    const LaunchShape& shape = frame.outcome->shape();
    const Moment* const moment = frame.moment();
    if (moment != nullptr && moment->block)
        return {family, moment->block->tick.block, moment->block->tick.warp, {{moment->order, moment->time.wave}}};
    std::optional<u64> thread = focused_thread(frame);
    if (!thread && moment != nullptr) {
        const u64 blocks = shape.grid.count(), done = blocks_before(moment->order, moment->time.wave, blocks);
        const auto position = static_cast<u32>(std::max<u64>(done, 1) - 1);
        thread = block_at(moment->order, position, static_cast<u32>(blocks)) * shape.block.count();
    }
    if (!thread) {
        model::SiteExample best;
        for (const model::SiteCounters& each : sample.counters) {
            if (family_of(each.site.space) == family &&
                more_telling(each.example.cost, each.example.lanes, best.cost, best.lanes))
                best = each.example;
        }
        thread = best.thread;
    }
    return {family, static_cast<u32>(*thread / shape.block.count()),
            static_cast<u32>(*thread % shape.block.count() / warp_size)};
}

/// The requests of the line or the turn that has just run: from the first up to the second.
std::pair<std::size_t, std::size_t> just_run(const WarpLog& log, const run::Frame& frame) {
    const u64 last = frame.moment()->time.tick - 1;
    u64 first = last;
    if (frame.cursor.grain == scene::Grain::Barrier || frame.cursor.grain == scene::Grain::Warp) {
        const auto later = std::ranges::upper_bound(log.barrier_ticks, last);
        first = later == log.barrier_ticks.begin() ? 0 : *(later - 1);
    }
    return {std::ranges::lower_bound(log.requests, first, {}, &LoggedRequest::tick) - log.requests.begin(),
            std::ranges::upper_bound(log.requests, last, {}, &LoggedRequest::tick) - log.requests.begin()};
}

}  // namespace

std::optional<std::size_t> most_instructive(const WarpLog& log, std::size_t first, std::size_t end,
                                            const model::AccessSite* site) {
    std::optional<std::size_t> best;
    model::RequestCost best_cost;
    for (std::size_t number = first; number < end; ++number) {
        const model::Request& request = log.requests[number].request;
        if (site != nullptr && request.site != *site) continue;
        const model::RequestCost cost = cost_of(request);
        if (best && !more_telling(cost, request.lanes, best_cost, log.requests[*best].request.lanes)) continue;
        best = number;
        best_cost = cost;
    }
    return best;
}

void show_request(scene::State& state, const WarpLog& log, bool stepping, std::size_t number) {
    state.view.hardware.access = static_cast<u32>(number);
    if (!stepping || !state.cursor.time) return;
    state.cursor.grain = scene::Grain::Line;
    state.cursor.time->tick = log.requests[number].tick + 1;
}

RequestChoice choose(const run::Frame& frame, Family family, ViewCache& cache, Control& control) {
    const run::Outcome& outcome = *frame.outcome;
    const auto rerun =
        cache.of_run<sim::Rerun>("access rerun", [&] { return sim::Rerun(outcome.job(), outcome.record.launches); });
    const auto sample = cache.of_run<LaunchSample>(
        "access sample", [&] { return sample_of(*rerun, outcome.shape().grid.count(), control); });
    const LogKey key = warp_in_view(frame, family, *sample);
    const auto log = cache.latest_of_run<WarpLog>(
        "access log", key, [&] { return RequestLogger(key, outcome.shape()).run(*rerun, control); });

    RequestChoice choice = {frame, sample, log, std::nullopt, key.wave.has_value()};
    const auto [first, end] = choice.stepping ? just_run(*log, frame) : std::pair(std::size_t{0}, log->requests.size());
    const std::optional<u32> asked = frame.view.hardware.access;
    choice.number = asked && *asked >= first && *asked < end ? *asked : most_instructive(*log, first, end);
    choice.earlier = !choice.number && end > 0;
    if (choice.earlier) choice.number = end - 1;
    return choice;
}

}  // namespace gridlens::views::requests
