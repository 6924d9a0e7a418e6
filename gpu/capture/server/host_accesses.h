// What host code has done to managed and pinned memory between two runtime calls.
#pragma once

#include "gpu/capture/server/stream_order.h"
#include "gpu/capture/server/unset_check.h"
#include "gpu/capture/server/usage_notes.h"

namespace gridlens::capture {

struct HostAccesses {
    Child& child;
    SourceMap& sources;
    Allocations& allocations;
    const DeviceState& device;
    CallLog& calls;
    TimelineLog& timeline;
    FindingLog& findings;
    StreamOrder& order;
    UnsetCheck& unset;
    UsageNotes& notes;

    Values serve(const UsedMemory& ask) const;
};

}  // namespace gridlens::capture
