// Allocating and freeing, with the real runtime's answers to each misuse.
#pragma once

#include "gpu/capture/server/repeats.h"
#include "gpu/capture/server/timeline_log.h"
#include "gpu/capture/server/unwritten_check.h"
#include "gpu/capture/server/usage_notes.h"

namespace gridlens::capture {

struct DeviceMemory {
    Child& child;
    Allocations& allocations;
    CallLog& calls;
    TimelineLog& timeline;
    UnwrittenCheck& unwritten;
    UsageNotes& notes;
    Repeats& repeats;

    Values serve(const Allocate& ask) const;
    Values serve(const Release& ask) const;
    Values serve(const Describe& ask) const;
    Values serve(const Prefetch& ask) const;

    /// Frees everything but the modules' variables.
    void release_all() const;

private:
    void release(Allocation& allocation) const;
};

}  // namespace gridlens::capture
