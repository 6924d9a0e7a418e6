// Which request the coalescing view or the banks view shows, and the launch's totals to compare it with.
#pragma once

#include "app/views/diagram.h"
#include "gpu/model/counters.h"

namespace gridlens::views::requests {

/// Global memory's requests; or shared and constant memory's.
enum class Family : u8 { Sectors, Banks };

constexpr Family family_of(MemorySpace space) { return space == MemorySpace::Global ? Family::Sectors : Family::Banks; }

/// The counters of the shown launch, or of a sample of its blocks.
struct LaunchSample {
    model::LaunchCounters counters;
    u64 blocks = 0;
    bool whole = true;
};

struct LoggedRequest {
    model::Request request;
    u64 tick = 0;  ///< only while stepping
};

/// One warp's requests, in the order in which it made them.
struct WarpLog {
    static constexpr std::size_t most_kept = 1 << 14;

    WarpPlace place;
    Family family = Family::Sectors;
    std::vector<Array> arrays;
    std::vector<LoggedRequest> requests;
    std::vector<u64> barrier_ticks;  ///< the first after each of its block's barriers
    bool full = false;               ///< the warp went on to make more than most_kept
};

struct RequestChoice {
    run::Frame frame;
    std::shared_ptr<const LaunchSample> sample;
    std::shared_ptr<const WarpLog> log;
    std::optional<std::size_t> number;  ///< in the log; none if the warp has made no request
    bool stepping = false;
    bool earlier = false;  ///< the step that has just run made no request

    const model::Request& request() const { return log->requests[*number].request; }
};

/// The warp is the one that has just stepped, else the selected thread's, else that of the block that has just ended,
/// else the one with the launch's most instructive request. The launch was not refused.
RequestChoice choose(const run::Frame& frame, Family family, ViewCache& cache, Control& control);

/// The number of the most instructive of these requests, or of those among them that `site` made.
std::optional<std::size_t> most_instructive(const WarpLog& log, std::size_t first, std::size_t end,
                                            const model::AccessSite* site = nullptr);

/// Turns to this request of the warp in view. While stepping, the time goes to the line that made the request.
void show_request(scene::State& state, const WarpLog& log, bool stepping, std::size_t number);

}  // namespace gridlens::views::requests
