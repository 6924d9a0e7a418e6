#include "app/run/counting.h"

#include <algorithm>

#include "gpu/capture/format/capture.h"
#include "gpu/sim/simulator.h"

namespace gridlens::run {
namespace {

RunCounters counters_of_job(const Job& job, std::span<const LaunchSummary> summaries, Control& control) {
    CountingObserver observer;
    sim::Rerun(job, summaries).all_launches(observer, control);
    RunCounters counters;
    for (const model::RequestCounter& launch : observer.launches) counters.emplace_back(launch.counters());
    return counters;
}

}  // namespace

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

RunCounters count_requests(const Outcome& outcome, Control& control) {
    return counters_of_job(outcome.job(), outcome.record.launches, control);
}

RunCounters count_requests(const capture::Capture& run, Control& control) {
    RunCounters counters(run.launches.size());
    for (std::size_t number = 0; number < run.launches.size(); ++number) {
        const capture::CapturedLaunch& launch = run.launches[number];
        if (launch.summary.refusal) counters[number].emplace();
        if (launch.summary.refusal || !launch.job) continue;
        // A capture does not keep where a launch was cut short.
        const std::vector<LaunchSummary> summaries =
            launch.summary.threads.not_run != 0 ? sim::run(*launch.job, control).launches : std::vector{launch.summary};
        counters[number] = counters_of_job(*launch.job, summaries, control).at(0);
    }
    return counters;
}

}  // namespace gridlens::run
