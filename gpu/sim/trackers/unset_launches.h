// Follows unset values from launch to launch. A launch that met none costs nothing here.
#pragma once

#include <map>

#include "gpu/record/unset_values.h"
#include "gpu/sim/trackers/taint_tracker.h"

namespace gridlens::sim {

class UnsetTracker;

class UnsetLaunches {
public:
    explicit UnsetLaunches(const Job& job);

    /// Call this after a launch has run. It adds the uses of unset values to `summary`, and takes the bytes to which
    /// the launch stored one out of the sets in `touched`.
    void follow(const LaunchStart& start, std::size_t launch, LaunchSummary& summary,
                std::vector<check::BufferUse>& touched, Control& control);

    /// The unset values that are stored so far, in the form of Cells::unset.
    const std::vector<std::shared_ptr<const UnsetValues>>& stored() const { return stored_; }

    /// Call this after the last launch. An unset value in a result becomes a fault of the launch in which it arose, and
    /// the cells that the faults count are flagged. A result is what the last launch stored, or what no later launch
    /// has read.
    void judge_results(Record& record) const;

private:
    /// The bytes in `written` have been overwritten; null stands for all.
    void forget(std::size_t array, const ByteSet* written);
    void keep_stored(UnsetTracker& tracker, std::size_t launch, LaunchSummary& summary,
                     std::vector<check::BufferUse>& touched);

    const Job& job_;
    std::vector<std::shared_ptr<const UnsetValues>> stored_;
    std::map<UnsetValues::Explanation, std::size_t> launches_;  ///< where each arose, if that was in this job
    /// By array: the latest launch that stored an unset value there.
    std::map<std::size_t, std::size_t> latest_stores_;
};

}  // namespace gridlens::sim
