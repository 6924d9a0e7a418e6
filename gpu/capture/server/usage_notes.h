// Host code that is legal, and often not what was meant: a memset's value, an unread output, an ignored pitch.
#pragma once

#include "gpu/capture/server/finding_log.h"
#include "gpu/capture/server/reach.h"
#include "gpu/model/host_races.h"

namespace gridlens::capture {

class UsageNotes {
public:
    UsageNotes(const CallLog& calls, FindingLog& findings) : calls_(calls), findings_(findings) {}

    /// `footprint` has the bytes that the launch has used.
    void note_launch(const FinishedLaunch& launch, std::size_t buffer, const model::host::Footprint& footprint);
    /// A copy or host code reads the allocation.
    void note_read(Allocation& allocation);
    /// The current copy or fill writes or reads these rows of the allocation.
    void note_rows(Allocation& allocation, Rows rows, Extent extent, bool writes);
    /// Call this at the allocation's free, or at the program's end. It may give a cause to earlier findings.
    void conclude(const Allocation& allocation);

private:
    void note_byte_fill(const Allocation& allocation, const ByteFill& fill, std::size_t launch);
    void note_ignored_pitch(Allocation& allocation, const std::string& subject, std::string_view advice);
    void note_launch_rows(Allocation& allocation, const model::host::Footprint& footprint);

    const CallLog& calls_;
    FindingLog& findings_;
    std::set<std::string> noted_fills_;
};

}  // namespace gridlens::capture
