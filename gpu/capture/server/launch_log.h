// The program's launches so far, and the starting memory that is kept so that they can be shown.
#pragma once

#include <unordered_set>

#include "gpu/capture/format/capture.h"

namespace gridlens::capture {

class LaunchLog {
public:
    /// `room` is RunOptions::kept_bytes.
    explicit LaunchLog(u64 room) : room_(room) {}

    std::vector<CapturedLaunch> all;

    /// `file` is the user's file that the launch's lines are in.
    void add(CapturedLaunch launch, u32 file);
    ProgramFinding in_launch(std::size_t launch, findings::Finding finding) const;

    bool keeps_jobs() const { return room_ != 0; }
    /// Keeps the latest launch's job while there is room, and one with a new finding while there is twice that.
    void keep_if_room(const std::shared_ptr<const Job>& job, bool has_new_finding);

private:
    std::vector<u32> files_;  ///< beside `all`
    u64 room_, kept_bytes_ = 0;
    std::unordered_set<const void*> kept_;  ///< the pieces of memory that the kept jobs hold
};

}  // namespace gridlens::capture
