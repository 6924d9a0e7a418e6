// Counts a run's memory requests by running it again in the simulator, whichever engine ran it first.
#pragma once

#include <map>

#include "gpu/model/counters.h"
#include "gpu/sim/replay/rerun.h"

namespace gridlens::measure {

/// Puts together the accesses that the simulator reports for each array into one request for each memory space.
class RequestObserver : public sim::Observer {
public:
    void launch_begins(std::size_t launch, std::span<const Array> arrays) override;
    void accessed(const WarpPlace& warp, const WarpAccess& access) final;
    void warp_ends(const WarpPlace& /*warp*/, std::span<const u32> /*lines*/, std::span<const u32> /*lanes*/) override {
        flush();
    }

    /// The arrays of the latest launch.
    const std::vector<Array>& arrays() const { return arrays_; }

protected:
    virtual void requested(const WarpPlace& warp, const model::Request& request) = 0;
    /// Gives out a request that some lanes have left open, by aiming at their own stacks.
    void flush();

private:
    std::vector<Array> arrays_;
    std::vector<model::Request> open_;
    WarpPlace warp_;
    u32 awaited_ = 0;  ///< lanes
};

/// Sums the requests of blocks that run one at a time. A request in which every lane was blocked is not counted.
class CountingObserver : public RequestObserver {
public:
    void launch_begins(std::size_t launch, std::span<const Array> arrays) override;
    void warp_begins(const WarpPlace& warp) override { made_[warp.warp] = {}; }

    std::size_t launch_count() const { return launches_.size(); }
    /// The counters of one of the launches that the observer has heard of.
    model::LaunchCounters counters(std::size_t launch) const;

protected:
    void requested(const WarpPlace& warp, const model::Request& request) override;

private:
    std::vector<model::LaunchCounters> launches_;
    std::map<model::AccessSite, std::size_t> places_;   ///< among the latest launch's counters
    std::array<std::array<u32, 2>, warp_size> made_{};  ///< by warp: the next SiteExample::number of either kind
};

/// For each launch; none for a program's launch whose memory was not kept.
using RunCounters = std::vector<std::optional<model::LaunchCounters>>;

/// Counts every block of every launch. Throws Unsupported for an instruction that the simulator lacks.
RunCounters count_requests(const Job& job, std::span<const LaunchSummary> summaries, Control& control);

}  // namespace gridlens::measure
