// Counts a run's memory requests by running it again in the simulator, whichever engine ran it first.
#pragma once

#include "gpu/model/counters.h"
#include "gpu/sim/replay/rerun.h"

namespace gridlens::measure {

/// Hears of whole requests, in place of accesses.
class RequestObserver : public sim::Observer, public model::RequestGatherer {
public:
    void launch_begins(std::size_t launch, std::span<const Array> arrays) override;
    void accessed(const WarpPlace& warp, const WarpAccess& access) final;
    void warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) override;

    /// The arrays of the latest launch.
    const std::vector<Array>& arrays() const { return arrays_; }

private:
    std::vector<Array> arrays_;
};

class CountingObserver : public RequestObserver {
public:
    void launch_begins(std::size_t launch, std::span<const Array> arrays) override;
    void warp_begins(const WarpPlace& warp) override { launches.back().warp_begins(warp); }

    std::vector<model::RequestCounter> launches;  ///< one for each launch so far

protected:
    void requested(const WarpPlace& warp, const model::Request& request) override;
};

/// For each launch; none for a program's launch whose memory was not kept.
using RunCounters = std::vector<std::optional<model::LaunchCounters>>;

/// Counts every block of every launch. Throws Unsupported for an instruction that the simulator lacks.
RunCounters count_requests(const Job& job, std::span<const LaunchSummary> summaries, Control& control);

}  // namespace gridlens::measure
