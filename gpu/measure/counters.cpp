#include "gpu/measure/counters.h"

#include <algorithm>

namespace gridlens::measure {

using model::LaunchCounters, model::Request, model::SiteCounters;

void RequestObserver::launch_begins(std::size_t /*launch*/, std::span<const Array> arrays) {
    arrays_.assign(arrays.begin(), arrays.end());
}

void RequestObserver::accessed(const WarpPlace& warp, const WarpAccess& access) {
    const MemorySpace space = arrays_[access.array].space;
    if (access.instruction == nullptr || space == MemorySpace::Local) return;
    const bool goes_on = !open_.empty() && open_[0].site.instruction == access.instruction &&
                         warp_.first_thread == warp.first_thread && (access.lanes() & ~awaited_) == 0;
    if (!goes_on) {
        flush();
        warp_ = warp;
        awaited_ = access.running;
    }
    auto request = std::ranges::find(open_, space, [](const Request& open) { return open.site.space; });
    if (request == open_.end()) {
        request = open_.insert(
            request, Request{{access.instruction, access.line, access.array, access.operation, space, access.bytes}});
    }
    request->lanes |= access.done;
    request->blocked |= access.outside | access.misaligned;
    for (const u32 lane : EachLane(access.done))
        request->addresses[lane] = model::model_address(access.array, access.offsets[lane]);
    awaited_ &= ~access.lanes();
    if (awaited_ == 0) flush();
}

void RequestObserver::flush() {
    for (const Request& request : open_) requested(warp_, request);
    open_.clear();
}

void CountingObserver::launch_begins(std::size_t launch, std::span<const Array> arrays) {
    RequestObserver::launch_begins(launch, arrays);
    launches_.emplace_back();
    places_.clear();
}

void CountingObserver::requested(const WarpPlace& warp, const Request& request) {
    LaunchCounters& sites = launches_.back();
    const u32 number = made_[warp.warp][request.site.space == MemorySpace::Global ? 0 : 1]++;
    if (request.lanes == 0) return;
    const auto [place, is_new] = places_.try_emplace(request.site, sites.size());
    if (is_new) sites.push_back({request.site, arrays()[request.site.array].name});
    SiteCounters& site = sites[place->second];
    const model::RequestCost cost = cost_of(request);
    ++site.totals.requests;
    site.totals.cost += cost;
    if (more_telling(cost, request.lanes, site.example.cost, site.example.lanes))
        site.example = {u64{warp.first_thread} + first_lane(request.lanes), number, request.lanes, cost};
}

LaunchCounters CountingObserver::counters(std::size_t launch) const {
    LaunchCounters sorted = launches_[launch];
    std::ranges::stable_sort(sorted, {}, [](const SiteCounters& each) { return each.site.line; });
    std::map<std::tuple<u32, u32, Operation>, u32> seen;
    for (SiteCounters& each : sorted)
        each.namesakes_before = seen[{each.site.line, each.site.array, each.site.operation}]++;
    return sorted;
}

RunCounters count_requests(const Job& job, std::span<const LaunchSummary> summaries, Control& control) {
    CountingObserver observer;
    sim::Rerun(job, summaries).all_launches(observer, control);
    RunCounters counters;
    for (std::size_t launch = 0; launch < observer.launch_count(); ++launch)
        counters.emplace_back(observer.counters(launch));
    return counters;
}

}  // namespace gridlens::measure
