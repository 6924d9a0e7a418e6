// Counts a run's memory requests by running it again in the simulator, whichever engine ran it first.
#pragma once

#include "app/run/runner.h"
#include "gpu/model/counters.h"
#include "gpu/sim/replay/rerun.h"

namespace gridlens::run {

/// Hears of whole requests, in place of accesses.
class RequestObserver : public sim::Observer, public model::RequestGatherer {
public:
    void launch_begins(std::size_t launch, std::span<const Array> arrays) override;
    void accessed(const WarpPlace& warp, const WarpAccess& access) final;
    void warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) override;

    /// Those of the latest launch.
    const std::vector<Array>& arrays() const { return arrays_; }

private:
    std::vector<Array> arrays_;
};

class CountingObserver : public RequestObserver {
public:
    void launch_begins(std::size_t launch, std::span<const Array> arrays) override;
    void warp_begins(const WarpPlace& warp) override { launches.back().warp_begins(warp); }

    std::vector<model::RequestCounter> launches;  ///< those that it has heard of

protected:
    void requested(const WarpPlace& warp, const model::Request& request) override;
};

/// For each launch; none for a program's launch whose memory was not kept.
using RunCounters = std::vector<std::optional<model::LaunchCounters>>;

/// These count every block. They throw Unsupported for an instruction that the simulator lacks.
RunCounters count_requests(const Outcome& outcome, Control& control);
RunCounters count_requests(const capture::Capture& run, Control& control);

}  // namespace gridlens::run
