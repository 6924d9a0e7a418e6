#include "app/run/counting.h"

#include "gpu/sim/simulator.h"

namespace gridlens::run {

measure::RunCounters count_requests(const Outcome& outcome, Control& control) {
    return measure::count_requests(outcome.job(), outcome.record.launches, control);
}

measure::RunCounters count_requests(const capture::Capture& run, Control& control) {
    measure::RunCounters counters(run.launches.size());
    for (std::size_t number = 0; number < run.launches.size(); ++number) {
        const capture::CapturedLaunch& launch = run.launches[number];
        if (launch.summary.refusal) counters[number].emplace();
        if (launch.summary.refusal || !launch.job) continue;
        // A capture does not keep where a launch was cut short.
        const std::vector<LaunchSummary> summaries =
            launch.summary.threads.not_run != 0 ? sim::run(*launch.job, control).launches : std::vector{launch.summary};
        counters[number] = measure::count_requests(*launch.job, summaries, control).at(0);
    }
    return counters;
}

}  // namespace gridlens::run
