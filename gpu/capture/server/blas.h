// The computing calls of cuBLAS. Gridlens works out their results itself, and checks their use of memory as it does a
// kernel's: bounds, unset values and order.
#pragma once

#include "gpu/capture/format/blas_requests.h"
#include "gpu/capture/server/device_state.h"
#include "gpu/capture/server/timeline_log.h"
#include "gpu/capture/server/unset_check.h"
#include "gpu/capture/server/usage_notes.h"

namespace gridlens::capture {

struct Blas {
    Child& child;
    Allocations& allocations;
    DeviceState& device;
    CallLog& calls;
    TimelineLog& timeline;
    FindingLog& findings;
    UnsetCheck& unset;
    UsageNotes& notes;

    Values serve(const ComputeBlas& ask) const;
    Values serve(const FailBlas& ask) const;
};

}  // namespace gridlens::capture
