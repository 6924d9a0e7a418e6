// Judges the order of a running program's work, and answers its queries on streams and events. Here every call's work
// is done when the call returns, so a program that does not wait would seem right; on a GPU it is not.
#pragma once

#include "gpu/capture/server/device_state.h"
#include "gpu/capture/server/finding_log.h"
#include "gpu/capture/server/timeline_log.h"

namespace gridlens::capture {

class StreamOrder {
public:
    StreamOrder(const CallLog& calls, TimelineLog& timeline, FindingLog& findings, DeviceState& device)
        : calls_(calls), timeline_(timeline), findings_(findings), device_(device), races_(timeline.program()) {}

    /// Checks the current call, with the bytes in its timeline entry, for races.
    void judge_call();
    /// Checks what host code uses on the current line. Gives the earlier call that the code waits for by polling.
    std::optional<std::size_t> judge_host_code(const model::host::Footprint& footprint, bool in_callback);
    /// Lets the check run this launch again, should it need to know exactly which bytes the launch uses.
    void offer_exact_footprint(const FinishedLaunch& finished, const Module& module, Control& control);

    /// No later call races with the work so far.
    void forgive() { races_.forgive(); }
    /// A sleep before new work does not wait for that work.
    void forget_sleep() { slept_ = 0; }

    Values serve(const Poll& ask);
    Values serve(const ReadTimer& ask);
    Values serve(const Sleep& ask);
    Values serve(const BeginCallback& ask);

private:
    struct UnfinishedLaunch;
    /// A cudaEventElapsedTime that came too early, and the length of the timeline after it.
    struct UnreadyTimer {
        FileLine where;
        u32 event = 0;
        std::size_t entries = 0;
        bool operator==(const UnreadyTimer&) const = default;
    };

    void report(std::span<const model::host::Race> races);
    bool is_done(const model::host::Call& wait) const;

    const CallLog& calls_;
    TimelineLog& timeline_;
    FindingLog& findings_;
    DeviceState& device_;
    model::host::RaceCheck races_;
    std::deque<std::weak_ptr<UnfinishedLaunch>> unfinished_;  ///< those that have their jobs, oldest first
    /// By file, line, stream and event: the work that the latest query there found unfinished.
    std::map<std::array<u32, 4>, std::vector<std::size_t>> polls_;
    std::set<std::pair<u32, std::size_t>> reported_;  ///< races, by their array and their earlier call
    std::optional<UnreadyTimer> unready_timer_;
    u64 slept_ = 0;  ///< nanoseconds, since work was last queued
};

}  // namespace gridlens::capture
