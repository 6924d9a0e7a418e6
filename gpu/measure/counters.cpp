#include "gpu/measure/counters.h"

namespace gridlens::measure {

void RequestObserver::launch_begins(std::size_t /*launch*/, std::span<const Array> arrays) {
    arrays_.assign(arrays.begin(), arrays.end());
}

void RequestObserver::accessed(const WarpPlace& warp, const WarpAccess& access) {
    gather(warp, access, arrays_[access.array].space);
}

void RequestObserver::warp_ends(const WarpPlace& /*warp*/, std::span<const u32> /*lines*/,
                                std::span<const u32> /*lanes*/) {
    flush();
}

void CountingObserver::launch_begins(std::size_t launch, std::span<const Array> arrays) {
    RequestObserver::launch_begins(launch, arrays);
    launches.emplace_back();
}

void CountingObserver::requested(const WarpPlace& warp, const model::Request& request) {
    launches.back().add(warp, request, arrays()[request.site.array].name);
}

RunCounters count_requests(const Job& job, std::span<const LaunchSummary> summaries, Control& control) {
    CountingObserver observer;
    sim::Rerun(job, summaries).all_launches(observer, control);
    RunCounters counters;
    for (const model::RequestCounter& launch : observer.launches) counters.emplace_back(launch.counters());
    return counters;
}

}  // namespace gridlens::measure
