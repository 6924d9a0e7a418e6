// cudaMemcpy and cudaMemset, with the real runtime's answers to each misuse.
#pragma once

#include "gpu/capture/server/device_state.h"
#include "gpu/capture/server/timeline_log.h"
#include "gpu/capture/server/unset_check.h"
#include "gpu/capture/server/usage_notes.h"

namespace gridlens::capture {

struct Copies {
    Child& child;
    Allocations& allocations;
    const Modules& modules;
    DeviceState& device;
    CallLog& calls;
    TimelineLog& timeline;
    FindingLog& findings;
    UnsetCheck& unset;
    UsageNotes& notes;

    Values serve(const CopyBytes& ask) const;
    Values serve(const FillBytes& ask) const;
};

}  // namespace gridlens::capture
