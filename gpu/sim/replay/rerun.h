// Runs a job again, or some of its blocks, with no checks, and tells an observer of every access.
#pragma once

#include <optional>
#include <span>

#include "gpu/base/control.h"
#include "gpu/record/events.h"
#include "gpu/record/time.h"

namespace gridlens::sim {

class Observer : public Listener {
public:
    /// `arrays` is what WarpAccess::array counts. The span lasts until the launch ends.
    virtual void launch_begins(std::size_t /*launch*/, std::span<const Array> /*arrays*/) {}
    /// Only Rerun::wave() sends this event. Ticks are counted from 0.
    virtual void tick_begins(u64 /*tick*/) {}
    /// Asked between time slices and between ticks. True ends the run there.
    virtual bool has_enough() const { return false; }
};

/// One thread at a time may use a Rerun. A Rerun stays usable after a call was cancelled. A refused launch has no
/// blocks, and one that was stopped is stopped at the same place.
class Rerun {
public:
    /// `summaries` are those of the job's launches, from either engine. Does no work yet.
    Rerun(Job job, std::span<const LaunchSummary> summaries);

    /// Runs every launch of the job, with its blocks in rank order.
    void all_launches(Observer& observer, Control& control) const;

    /// Whether a block of the shown launch can be run without those before it.
    bool independent() const { return independent_; }

    /// Runs the shown launch's blocks of these ranks, which rise. Unless they are independent, those before and between
    /// them run too, unobserved. The observer hears of blocks, warps, accesses and barriers. Returns how many warp-wide
    /// instructions it ran.
    u64 blocks(std::span<const u32> ranks, Observer& observer, Control& control);

    /// Runs one wave of the shown launch, in the ticks that Replay::ticks() lists.
    void wave(Order order, u64 wave, Observer& observer, Control& control);

    /// The bytes of each buffer and each variable before the shown launch.
    const std::vector<std::shared_ptr<const Store>>& start(Control& control);

private:
    Job job_;
    bool independent_;
    std::optional<std::vector<std::shared_ptr<const Store>>> start_;
};

}  // namespace gridlens::sim
